package sandbox

import (
	"context"
	"os"
	"strings"
	"syscall"

	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/capability/textfile"
	"github.com/mosaicstack/mosaic/capability/workspace"
)

// Capture runs a plan with text as its input, kills it when ctx ends, and returns the start of its output.
func (s Sandbox) Capture(ctx context.Context, plan seat.Plan, stdin string) (workspace.Output, error) {
	signals, output := make(chan os.Signal, 1), &prefix{room: workspace.MaxOutput + 1}
	defer context.AfterFunc(ctx, func() { signals <- syscall.SIGKILL })()
	code, err := s.Run(plan, Process{Stdin: strings.NewReader(stdin), Stdout: output, Stderr: output, Signals: signals})
	text := textfile.Start(output.text.String(), workspace.MaxOutput)
	return workspace.Output{ExitCode: code, Output: strings.ToValidUTF8(text, "\uFFFD"), Truncated: len(text) < output.text.Len()}, err
}

// prefix keeps the first bytes that are written to it.
type prefix struct {
	text strings.Builder
	room int
}

func (h *prefix) Write(p []byte) (int, error) {
	h.text.Write(p[:min(len(p), max(h.room, 0))])
	h.room -= len(p)
	return len(p), nil
}
