package disk

import (
	"context"
	"errors"
	"io"

	"golang.org/x/sys/unix"
)

// File is an open file. It is a bare descriptor, because os.File makes twice the system
// calls for a small file, and a walk reads little else.
type File struct {
	ctx context.Context
	fd  int
}

// Open opens the entry for reading until ctx ends. Call it only during Visit. It neither
// follows a link nor waits for a pipe that has taken the file's place.
func (e Entry) Open(ctx context.Context) (*File, error) {
	fd, err := e.open(unix.O_NONBLOCK)
	return &File{ctx, fd}, err
}

func (e Entry) open(flags int) (int, error) {
	for {
		fd, err := unix.Openat(e.dir, e.name, flags|unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

// Read implements io.Reader.
func (f *File) Read(p []byte) (int, error) {
	for f.ctx.Err() == nil {
		switch n, err := unix.Read(f.fd, p); {
		case n > 0:
			return n, nil
		case err == nil:
			return 0, io.EOF
		case !errors.Is(err, unix.EINTR):
			return 0, err
		}
	}
	return 0, f.ctx.Err()
}

// Executable reports whether the file's owner may run it.
func (f *File) Executable() (bool, error) {
	var stat unix.Stat_t
	err := unix.Fstat(f.fd, &stat)
	return stat.Mode&unix.S_IXUSR != 0, err
}

// Close implements io.Closer.
func (f *File) Close() error { return unix.Close(f.fd) }
