package disk

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Lock makes a folder if need be, and waits to be the only one who works in it. The
// lock dies with the process.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, Verdict(err)
	}
	for {
		if unlock, err = TryLock(dir); !errors.Is(err, syscall.EWOULDBLOCK) {
			return unlock, Verdict(err)
		}
		select {
		case <-ctx.Done():
			return nil, envelope.Unavailable.New("file.busy", "another mosaic is still working in %s; try again", dir).Retry()
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// TryLock locks an existing folder, or fails at once.
func TryLock(dir string) (unlock func(), err error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return func() { _, _ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN), f.Close() }, nil
}

// Scratch makes the folder dir, and holds it until remove is called. If the process
// dies first, Sweep clears it.
func Scratch(dir string) (remove func() error, err error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	unlock, err := TryLock(dir)
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return func() error { defer unlock(); return os.RemoveAll(dir) }, nil
}

// Sweep removes a folder made by Scratch, unless its maker still runs.
func Sweep(dir string) {
	// An empty one may be so new that it is not locked yet.
	if entries, _ := os.ReadDir(dir); len(entries) == 0 {
		return
	}
	if unlock, err := TryLock(dir); err == nil {
		defer unlock()
		_ = os.RemoveAll(dir) // the next sweep tries again
	}
}
