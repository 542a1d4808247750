package launch

import (
	"context"
	"net"
)

// FreeAddress returns an address on loopback for --listen, which a daemon can keep through restarts.
func FreeAddress(ctx context.Context) (string, error) {
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return l.Addr().String(), l.Close()
}
