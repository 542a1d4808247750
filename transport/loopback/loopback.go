// Package loopback finds an address for a server that a test, a benchmark or the demo starts.
package loopback

import (
	"context"
	"errors"
	"net"
)

// Reserve returns an address at which a server can listen, also after a restart. It leaves a
// closed connection there, so that for a minute the kernel gives the port only to a program
// that asks for it by number.
func Reserve(ctx context.Context) (string, error) {
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer l.Close()
	client, err := new(net.Dialer).DialContext(ctx, "tcp", l.Addr().String())
	if err != nil {
		return "", err
	}
	server, err := l.Accept()
	if err == nil {
		err = server.Close() // the side that closes first is the one that lingers
	}
	return l.Addr().String(), errors.Join(err, client.Close())
}
