package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"syscall"

	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/transport/socket"
)

// The first arguments with which this package runs the mosaic binary.
const (
	initWord  = "__seat-init"
	hostWord  = "__seat-host"
	probeWord = "__seat-probe"
)

// controlVariable names the descriptor of the line to the launcher, if there is one.
const controlVariable = "MOSAIC_SEAT_CONTROL"

// Main does this package's part if it was this package that ran the program with args.
// The program's main function must call it first, and exit with code if it was handled.
func Main(args []string) (code int, handled bool) {
	parts := map[string]func([]string) (int, error){initWord: runInit, hostWord: runHost, probeWord: runProbes}
	if len(args) < 2 || parts[args[0]] == nil {
		return 0, false
	}
	code, err := parts[args[0]](args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "mosaic:", err)
	}
	return code, true
}

// Signals returns the signals that this process gets and a command in a seat should.
func Signals() chan os.Signal {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2)
	return signals
}

// The exit codes that shells and container runtimes use for a command that did not run.
const (
	noSandbox = 125
	cannotRun = 126
	notFound  = 127
)

// runInit is a seat's first process. It serves the relay, passes signals on and reaps
// orphans. When it ends, so does everything in the seat.
func runInit(command []string) (int, error) {
	signals := Signals()
	report := followLauncher(signals)
	defer report(notStarted)
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp4", seat.Relay)
	if err != nil {
		return cannotRun, err
	}
	go relay(listener)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	tty := slices.IndexFunc([]*os.File{os.Stdin, os.Stdout, os.Stderr}, func(f *os.File) bool { return terminalOf(f) != nil })
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: tty >= 0, Ctty: max(tty, 0)}
	if own, err := os.Open("/dev/tty"); err == nil { // a container runtime has made it ours already
		_ = own.Close()
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Foreground: tty >= 0, Ctty: max(tty, 0)}
	}
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return notFound, fmt.Errorf("the seat has no program %q; one outside /usr needs --read-only and its full path", command[0])
	} else if err != nil {
		return cannotRun, err
	}
	report(started)
	go func() {
		for s := range signals {
			_ = syscall.Kill(-cmd.Process.Pid, s.(syscall.Signal))
		}
	}()
	return reap(cmd.Process.Pid)
}

// What the first process tells the launcher of the command. Only its first word counts.
const (
	started byte = iota
	notStarted
)

// followLauncher takes signals from the launcher, if there is one, and returns how to report to it.
func followLauncher(signals chan<- os.Signal) (report func(byte)) {
	fd, err := strconv.Atoi(os.Getenv(controlVariable))
	if err != nil {
		return func(byte) {}
	}
	_ = os.Unsetenv(controlVariable)
	syscall.CloseOnExec(fd)
	control, number := os.NewFile(uintptr(fd), "control"), make([]byte, 1)
	go func() {
		for _, err := control.Read(number); err == nil; _, err = control.Read(number) {
			signals <- syscall.Signal(number[0])
		}
		os.Exit(128 + int(syscall.SIGHUP)) // the launcher is gone
	}()
	return func(word byte) { _, _ = control.Write([]byte{word}) }
}

func reap(command int) (int, error) {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, 0, nil); {
		case pid == command:
			return exitCode(status), nil
		case err != nil && !errors.Is(err, syscall.EINTR):
			return cannotRun, err
		}
	}
}

// relay passes each connection to the seat's socket. It dials afresh every time, so a
// restart of the broker needs nothing of it.
func relay(listener net.Listener) {
	dial := socket.Dialer(socketPath)
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			if broker, err := dial(context.Background(), "", ""); err == nil {
				defer broker.Close()
				socket.Splice(client, broker)
			}
		}()
	}
}
