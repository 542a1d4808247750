package sandbox

import (
	"context"
	"fmt"
	"net"
	"os"

	"github.com/mosaicstack/mosaic/adapter/sandbox/pid1"
	"github.com/mosaicstack/mosaic/transport/socket"
)

// The first arguments with which this package runs the mosaic binary, besides pid1.Word.
const (
	hostWord  = "__seat-host"
	probeWord = "__seat-probe"
)

// noSandbox is the exit code of a pane whose sandbox could not be made.
const noSandbox = 125

// Main does this package's part if it was this package that ran the program with args.
// The program's main function must call it first, and exit with code if it was handled.
func Main(args []string) (code int, handled bool) {
	parts := map[string]func([]string) (int, error){pid1.Word: runRelay, hostWord: runHost, probeWord: runProbes}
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
func Signals() chan os.Signal { return pid1.Signals() }

// runRelay passes each connection to the seat's socket, until pid1 ends the process. It
// dials afresh every time, so a restart of the broker needs nothing of it.
func runRelay([]string) (int, error) {
	for file := range pid1.Connections() {
		client, err := net.FileConn(file)
		if _ = file.Close(); err == nil {
			go relay(client)
		}
	}
	return 0, nil
}

func relay(client net.Conn) {
	defer client.Close()
	if broker, err := socket.Dialer(socketPath)(context.Background(), "", ""); err == nil {
		defer broker.Close()
		socket.Splice(client, broker)
	}
}
