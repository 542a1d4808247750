// Package pid1 is a seat's first process. It starts the command, passes signals on, reaps
// orphans and accepts the relay's connections. When it ends, so does everything in the seat.
//
// It takes over while the program is still being initialized, because the other packages
// need longer for that than a short command needs to run. Go initializes a package soon
// after its imports, so this one must keep to the lowest: not even strings or fmt. The
// rest of the program wakes at the first connection, and serves [Connections].
package pid1

import (
	"errors"
	"os"
	"os/signal"
	"strconv"
	"syscall"
)

const (
	// Word is the first argument that makes the program a first process. The command follows it.
	Word = "__seat-init"
	// ControlVariable names the descriptor of the line to the launcher, if there is one. One
	// byte goes out on it, [Started] or not, and each byte that comes in is a signal.
	ControlVariable = "MOSAIC_SEAT_CONTROL"
	// Started says that the command runs.
	Started byte = 0
)

// The exit codes that shells use for a command that did not run.
const (
	CannotRun = 126
	NotFound  = 127
)

func init() {
	if len(os.Args) > 2 && os.Args[1] == Word {
		called := make(chan struct{})
		go func() { os.Exit(run(os.Args[2:], called)) }()
		<-called
	}
}

// Signals returns the signals that this process gets and a command in a seat should.
func Signals() chan os.Signal {
	signals := make(chan os.Signal, 8)
	notify(signals)
	return signals
}

func notify(signals chan<- os.Signal) {
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2)
}

// ExitCode returns what a shell would: 128 plus the number if a signal ended the process.
func ExitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// run returns the command's exit code. It closes called at the relay's first connection.
func run(command []string, called chan<- struct{}) int {
	signals := make(chan os.Signal, 8)
	report := followLauncher(signals)
	listener, err := listen()
	pid := 0
	if err == nil {
		pid, err = start(command)
	}
	if err != nil {
		code := explain(command[0], err)
		report(byte(code))
		return code
	}
	report(Started)
	go accept(listener, called)
	go func() {
		notify(signals) // this takes new threads, which the command need not wait for
		for s := range signals {
			_ = syscall.Kill(-pid, s.(syscall.Signal))
		}
	}()
	return reap(pid)
}

// explain prints why a program did not start, and returns the exit code for that.
func explain(program string, err error) int {
	code, why := CannotRun, "cannot run "+strconv.Quote(program)+": "+err.Error()
	if errors.Is(err, os.ErrNotExist) {
		code, why = NotFound, "the seat has no program "+strconv.Quote(program)+"; one outside /usr needs --read-only and its full path"
	}
	_, _ = os.Stderr.WriteString("mosaic: " + why + "\n")
	return code
}

// followLauncher takes signals from the launcher, if there is one, and returns how to report to it.
func followLauncher(signals chan<- os.Signal) (report func(byte)) {
	fd, err := strconv.Atoi(os.Getenv(ControlVariable))
	if err != nil {
		return func(byte) {}
	}
	_ = os.Unsetenv(ControlVariable)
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

func reap(command int) int {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, 0, nil); {
		case pid == command:
			return ExitCode(status)
		case err != nil && !errors.Is(err, syscall.EINTR):
			return CannotRun
		}
	}
}
