package fileledger

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/adapter/internal/disk"
	"github.com/mosaicstack/mosaic/capability/operation"
)

const appendFlags = os.O_CREATE | os.O_RDWR | os.O_APPEND

type claim struct {
	dir   string
	file  *os.File
	entry operation.Entry
	// free says that the file holds no operation, and so need not stay.
	free bool
	// noted returns once the index of digest durably says "pending". It is nil until Expect.
	noted  func() error
	digest string
}

// Hold implements operation.Ledger.
func (l Ledger) Hold(ctx context.Context, owner, key string) (operation.Claim, error) {
	path := filepath.Join(l.Dir, keyFile(owner, key))
	for wait := time.Millisecond; ; wait = min(2*wait, 20*time.Millisecond) {
		file, err := tryLock(path, syscall.LOCK_EX|syscall.LOCK_NB)
		if err != nil {
			return nil, err
		}
		if file != nil {
			return load(l.Dir, file)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
		}
	}
}

// tryLock returns the locked file, or nil if another holder has it or has removed it.
func tryLock(path string, how int) (*os.File, error) {
	file, err := os.OpenFile(path, appendFlags, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err = disk.MakeDir(filepath.Dir(path)); err == nil {
			file, err = os.OpenFile(path, appendFlags, 0o600)
		}
	}
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(file.Fd()), how); err == nil {
		// The last holder may have removed the file between our open and our lock.
		ours, _ := file.Stat()
		if current, _ := os.Stat(path); current != nil && os.SameFile(ours, current) {
			return file, nil
		}
	}
	_ = file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = nil
	}
	return nil, err
}

func held(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil
}

func load(dir string, file *os.File) (operation.Claim, error) {
	c := &claim{dir: dir, file: file}
	data, err := io.ReadAll(file)
	if err == nil {
		c.entry, err = lastEntry(file.Name(), data)
		c.free = c.entry.State == operation.Free
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return c, nil
}

func (c *claim) Entry() operation.Entry { return c.entry }

// Expect notes the key as pending in the request's index, and syncs that and both files' names.
// Save is then left with one sync, of a file that exists.
func (c *claim) Expect(digest string) {
	if c.noted != nil {
		return
	}
	c.digest, c.noted = digest, sync.OnceValue(func() error { return c.note(digest, operation.Pending) })
	go c.noted() //nolint:errcheck // Save asks again
}

// Save keeps the index on the safe side of the entry: it says "unresolved" before the
// entry does, and stops saying so only after it.
func (c *claim) Save(_ context.Context, e operation.Entry) error {
	line, err := json.Marshal(e)
	if err == nil && e.State.Unresolved() {
		c.Expect(e.Digest)
		err = c.noted()
	}
	if err != nil {
		return err
	}
	c.free = false
	if err := appendLine(c.file, string(line)); err != nil {
		return err
	}
	c.free = e.State == operation.Free
	switch {
	case e.State == operation.Pending:
		return c.file.Sync()
	case e.State.Unresolved():
		return nil
	}
	return c.resolve(e.Digest, e.State)
}

// resolve notes a state that needs no reconcile, after whatever Expect began.
func (c *claim) resolve(digest string, state operation.State) error {
	if c.noted != nil {
		_ = c.noted() // this note replaces it
		c.noted = nil
	}
	return c.note(digest, state)
}

// appendLine starts with a newline too, which ends a torn line before it.
func appendLine(file *os.File, line string) error {
	_, err := file.WriteString("\n" + line + "\n")
	return err
}

func (c *claim) Release() {
	if c.noted != nil {
		_ = c.noted() // it uses the file
	}
	// Either may fail: a leftover file is a free key too, and a leftover line only costs a look.
	if c.free && os.Remove(c.file.Name()) == nil && c.digest != "" {
		_ = trim(c.dir, c.digest)
	}
	_ = c.file.Close()
}
