package child_test

import (
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/internal/child"
)

// busy lets the program go on at each write, and is then away for a while.
type busy struct {
	goOn io.Closer
	got  string
}

func (b *busy) Write(p []byte) (int, error) {
	b.got += string(p)
	_ = b.goOn.Close()
	time.Sleep(100 * time.Millisecond)
	return len(p), nil
}

func TestABusyReaderLosesNoOutput(t *testing.T) {
	is := is.New(t)
	stdin, goOn, err := os.Pipe()
	is.NoErr(err)
	defer stdin.Close()
	cmd, stdout := exec.CommandContext(t.Context(), "sh", "-c", "echo first; read line; echo last"), &busy{goOn: goOn}
	cmd.Stdin, cmd.WaitDelay = stdin, time.Millisecond
	is.NoErr(child.Run(cmd, stdout, io.Discard))
	is.Equal(stdout.got, "first\nlast\n")
}
