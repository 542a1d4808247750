// Package child runs a program whose own children may keep its output open.
package child

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Run is cmd.Run, except that stdout and stderr get all that the program wrote before it ended.
// cmd.WaitDelay only bounds the wait for its children: os/exec would also drop what this
// process had been too busy to read by then.
func Run(cmd *exec.Cmd, stdout, stderr io.Writer) error {
	out, err := newRelay(stdout)
	if err != nil {
		return err
	}
	errs, err := newRelay(stderr)
	if err != nil {
		out.end(time.Now())
		return err
	}
	cmd.Stdout, cmd.Stderr = out.w, errs.w
	err = cmd.Run()
	deadline := time.Now().Add(cmd.WaitDelay)
	out.end(deadline)
	errs.end(deadline)
	return err
}

// relay copies what is written to a pipe.
type relay struct {
	r, w *os.File
	done chan struct{}
}

func newRelay(to io.Writer) (relay, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return relay{}, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer r.Close()
		if _, err := io.Copy(to, r); errors.Is(err, os.ErrDeadlineExceeded) {
			_, _ = to.Write(unread(r))
		}
	}()
	return relay{r, w, done}, nil
}

// end returns once the last writer has closed the pipe, or else soon after the deadline.
func (p relay) end(deadline time.Time) {
	_, _ = p.w.Close(), p.r.SetReadDeadline(deadline)
	<-p.done
}

// maxPipe is the most that Linux lets a pipe hold by default.
const maxPipe = 1 << 20

// unread returns what a pipe holds now, and does not wait for more.
func unread(pipe *os.File) []byte {
	data, n := make([]byte, maxPipe), 0
	if conn, err := pipe.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), data) })
	}
	return data[:max(n, 0)]
}
