package pid1

import (
	"errors"
	"os"
	"sync"
	"syscall"
	"time"
)

// Port is the port of seat.Relay, on the seat's loopback.
const Port = 14243

var connections = make(chan *os.File)

// Connections returns each connection to the relay. The receiver closes it.
func Connections() <-chan *os.File { return connections }

// listen comes before the command starts, so that none of its connections is refused.
func listen() (int, error) {
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fd)
		err = errors.Join(syscall.Bind(fd, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: Port}), syscall.Listen(fd, 4096))
	}
	return fd, os.NewSyscallError("listen", err)
}

func accept(listener int, called chan<- struct{}) {
	wake := sync.OnceFunc(func() { close(called) })
	for {
		fd, _, err := syscall.Accept(listener)
		if err != nil { // such as too many open files, which passes
			time.Sleep(10 * time.Millisecond)
			continue
		}
		wake()
		connections <- os.NewFile(uintptr(fd), "relay")
	}
}
