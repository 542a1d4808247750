package disk

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

const (
	// batchSize is how many entries of a folder are handed to a worker at once.
	batchSize = 64
	// bufferSize is the size of each worker's buffer.
	bufferSize = 128 << 10
)

// Entry is something that Walk found.
type Entry struct {
	// Path starts with the root as Walk got it.
	Path string
	// Type holds the type bits of its mode.
	Type fs.FileMode

	dir  int
	name string
}

// Walker visits a tree on every core. It follows no link, and calls its functions
// concurrently.
type Walker struct {
	// Enter says whether to go into a folder below the root.
	Enter func(path string) bool
	// Visit gets everything but folders, with a buffer that is its own until it returns.
	Visit func(e Entry, buffer []byte)
	// Fail gets each folder that cannot be listed.
	Fail func(path string, err error)
}

// folder is an open folder, which is closed when its last user is done.
type folder struct {
	*os.File
	users atomic.Int32
}

func (f *folder) release() {
	if f.users.Add(-1) == 0 {
		_ = f.Close()
	}
}

type batch struct {
	folder  *folder
	entries []Entry
}

// Walk visits root, which may also be one file. It fails only if ctx ends.
func (w Walker) Walk(ctx context.Context, root string) error {
	if info, err := os.Lstat(root); err == nil && !info.IsDir() {
		w.Visit(Entry{Path: root, Type: info.Mode().Type(), dir: unix.AT_FDCWD, name: root}, make([]byte, bufferSize))
		return ctx.Err()
	}
	batches := make(chan batch, 64)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() { w.work(ctx, batches) })
	}
	w.list(ctx, Entry{Path: root, dir: unix.AT_FDCWD, name: root}, batches)
	close(batches)
	workers.Wait()
	return ctx.Err()
}

func (w Walker) work(ctx context.Context, batches <-chan batch) {
	buffer := make([]byte, bufferSize)
	for b := range batches {
		for i := 0; i < len(b.entries) && ctx.Err() == nil; i++ {
			w.Visit(b.entries[i], buffer)
		}
		b.folder.release()
	}
}

func (w Walker) list(ctx context.Context, dir Entry, batches chan<- batch) {
	fd, err := dir.open(unix.O_DIRECTORY)
	if err != nil {
		w.Fail(dir.Path, err)
		return
	}
	f, prefix := &folder{File: os.NewFile(uintptr(fd), dir.Path)}, strings.TrimSuffix(dir.Path, "/")+"/"
	f.users.Store(1)
	defer f.release()
	for err == nil && ctx.Err() == nil {
		var found []fs.DirEntry
		found, err = f.ReadDir(batchSize)
		files := make([]Entry, 0, len(found))
		for _, d := range found {
			if e := (Entry{Path: prefix + d.Name(), Type: d.Type(), dir: fd, name: d.Name()}); !d.IsDir() {
				files = append(files, e)
			} else if w.Enter(e.Path) {
				w.list(ctx, e, batches)
			}
		}
		if len(files) > 0 {
			f.users.Add(1)
			batches <- batch{f, files}
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		w.Fail(dir.Path, err)
	}
}
