// Package eventlog keeps MACP's events in an NDJSON file that many processes may share.
package eventlog

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
)

const (
	// MaxLine is the longest event.
	MaxLine = 1 << 20
	poll    = 100 * time.Millisecond
)

// File is the macp.EventLog at a path.
type File string

// Emit appends one line. It makes the file and its folder if need be.
func (f File) Emit(_ context.Context, event macp.Event) error {
	line, err := json.Marshal(event, json.Deterministic(true))
	if err != nil || len(line) >= MaxLine {
		return envelope.Invalid.New("event.invalid", "an event must be valid UTF-8, and smaller than 1 MiB")
	}
	if err := f.append(append(line, '\n')); err != nil {
		return envelope.Invalid.New("event.unwritable", "cannot record an event: %w; check the file's path and the disk", err).At("events")
	}
	return nil
}

func (f File) append(line []byte) error {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(string(f), os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer file.Close() // which also unlocks it
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	// A writer that died may have left half a line, which must not swallow this one.
	last := []byte{'\n'}
	if size, _ := file.Seek(0, io.SeekEnd); size > 0 {
		_, _ = file.ReadAt(last, size-1)
	}
	if last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.Write(line)
	return err
}

// Read implements macp.EventLog.
func (f File) Read(ctx context.Context, follow bool, visit func(macp.Event) error) (skipped int, err error) {
	file, err := os.Open(string(f))
	for follow && errors.Is(err, fs.ErrNotExist) && capability.Pause(ctx, poll) {
		file, err = os.Open(string(f))
	}
	if err != nil {
		return 0, unreadable(ctx, err)
	}
	defer file.Close()
	var source io.Reader = file
	if follow {
		source = follower{ctx, file}
	}
	lines := bufio.NewScanner(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, MaxLine)
	for lines.Scan() {
		var event macp.Event
		switch {
		case len(bytes.TrimSpace(lines.Bytes())) == 0:
		case json.Unmarshal(lines.Bytes(), &event) != nil || event.Type == "":
			skipped++
		case event.Version > macp.EventVersion:
			return skipped, envelope.Invalid.New("event.unsupported", "%s holds events of format %d, which need a newer mosaic", f, event.Version)
		default:
			event.Version, event.Timestamp = macp.EventVersion, event.Timestamp.UTC()
			if err = visit(event); err != nil {
				return skipped, err
			}
		}
	}
	return skipped, unreadable(ctx, lines.Err())
}

func unreadable(ctx context.Context, err error) error {
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, bufio.ErrTooLong):
		err = errors.New("a line is longer than 1 MiB")
	}
	return envelope.Invalid.New("event.unreadable", "cannot read the events: %w; check that it is the right file", err).At("events")
}

// follower waits at the end of a file for more.
type follower struct {
	ctx  context.Context
	file *os.File
}

func (f follower) Read(p []byte) (int, error) {
	for {
		if n, err := f.file.Read(p); !errors.Is(err, io.EOF) {
			return n, err
		}
		if !capability.Pause(f.ctx, poll) {
			return 0, f.ctx.Err()
		}
	}
}
