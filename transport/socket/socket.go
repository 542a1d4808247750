// Package socket connects to and listens on Unix sockets, and tells who is at the other end.
package socket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
)

// maxPath is the longest socket path that every supported system takes.
const maxPath = 103

// withShortPath calls use with path or, on Linux, a shorter way to the same place.
func withShortPath[T any](path string, use func(string) (T, error)) (none T, _ error) {
	if len(path) <= maxPath {
		return use(path)
	}
	if runtime.GOOS != "linux" {
		return none, fmt.Errorf("the socket's path %s is longer than %d bytes; choose a shorter folder", path, maxPath)
	}
	dir, err := os.OpenFile(filepath.Dir(path), openPathOnly, 0)
	if err != nil {
		return none, err
	}
	defer dir.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(path)))
}

// Dialer returns a dial function, as an HTTP transport takes, that always connects to path.
func Dialer(path string) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, _, _ string) (net.Conn, error) {
		return withShortPath(path, func(path string) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "unix", path) })
	}
}

// MakeDir makes the missing folders of a path so that, whatever the umask, anyone can pass
// through them to a socket and nobody else can list them.
func MakeDir(dir string) error {
	err := os.Mkdir(dir, 0o711)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir && MakeDir(filepath.Dir(dir)) == nil {
		err = os.Mkdir(dir, 0o711)
	}
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil
	case err != nil:
		return err
	}
	return os.Chmod(dir, 0o711)
}

// Listener is a Unix socket whose connections know their peer.
type Listener struct {
	*net.UnixListener
	path string
}

// Listen opens a socket at path, in place of one that was left there. Anyone who can
// reach it may connect: the caller decides by its Peer. Its folder is made if need be
// and never replaced, so that a mount of it outlives a restart.
func Listen(path string) (*Listener, error) {
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	l, err := withShortPath(path, func(path string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
	})
	if err != nil {
		return nil, err
	}
	l.SetUnlinkOnClose(false) // the short path is gone by then
	listener := &Listener{l, path}
	if err := os.Chmod(path, 0o666); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// Close stops listening, and removes the socket.
func (l *Listener) Close() error {
	err := l.UnixListener.Close()
	if err == nil {
		_ = os.Remove(l.path) // Listen copes with one that stays
	}
	return err
}

// Peer is the remote address of a connection from a Listener.
type Peer struct {
	// UID is the user of the process that connected, as the kernel reports it; -1 if it did not.
	UID int
}

// Network implements net.Addr.
func (Peer) Network() string { return "unix" }

func (p Peer) String() string { return fmt.Sprint("uid-", p.UID) }

type conn struct {
	*net.UnixConn
	peer Peer
}

func (c conn) RemoteAddr() net.Addr { return c.peer }

// Accept returns the next connection. Its RemoteAddr is a Peer.
func (l *Listener) Accept() (net.Conn, error) {
	c, err := l.AcceptUnix()
	if err != nil {
		return nil, err
	}
	peer := Peer{UID: -1}
	if raw, err := c.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { peer.UID = peerUID(int(fd)) })
	}
	return conn{c, peer}, nil
}
