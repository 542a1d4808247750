// Package socket connects to and listens on Unix sockets, and tells who is at the other end.
package socket

import (
	"context"
	"net"
)

// Dialer returns a dial function, as an HTTP transport takes, that always connects to path.
func Dialer(path string) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", path)
	}
}
