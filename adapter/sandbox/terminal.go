package sandbox

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/term"
)

func terminalOf[Stream any](stream Stream) *os.File {
	if file, ok := any(stream).(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return file
	}
	return nil
}

// lendTerminal gives cmd a new terminal in place of each stream that is one. A program
// that held the real terminal could type into the operator's shell. Call restore when
// cmd has ended.
func lendTerminal(cmd *exec.Cmd) (restore func(), err error) {
	keyboard := terminalOf(cmd.Stdin)
	screen := cmp.Or(terminalOf(cmd.Stdout), terminalOf(cmd.Stderr), keyboard)
	if screen == nil {
		return func() {}, nil
	}
	ours, theirs, err := pty.Open()
	if err != nil {
		return nil, err
	}
	for _, stream := range []*io.Writer{&cmd.Stdout, &cmd.Stderr} {
		if terminalOf(*stream) != nil {
			*stream = theirs
		}
	}
	cook := func() {}
	if keyboard != nil {
		cmd.Stdin, cook = theirs, makeRaw(keyboard)
		go func() { _, _ = io.Copy(ours, keyboard) }()
	}
	stopResizing, shown := followSize(screen, ours), make(chan struct{})
	go func() {
		_, _ = io.Copy(screen, ours)
		close(shown)
		_, _ = io.Copy(io.Discard, ours) // the screen is gone, and the command must not block on it
	}()
	return func() {
		_ = theirs.Close()
		<-shown
		stopResizing()
		cook()
		_ = ours.Close()
	}, nil
}

func makeRaw(keyboard *os.File) (undo func()) {
	fd := int(keyboard.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return func() {}
	}
	return func() { _ = term.Restore(fd, before) }
}

func followSize(screen, lent *os.File) (stop func()) {
	resized, done := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(resized, syscall.SIGWINCH)
	_ = pty.InheritSize(screen, lent)
	go func() {
		defer close(done)
		for range resized {
			_ = pty.InheritSize(screen, lent)
		}
	}()
	return func() { signal.Stop(resized); close(resized); <-done }
}
