package socket

import (
	"io"
	"net"
)

// Splice copies both ways between a client and a server until the server has no more to
// say. A client that is done sending is still answered. The caller closes both.
func Splice(client, server net.Conn) {
	go func() {
		_, err := io.Copy(server, client)
		if half, ok := server.(interface{ CloseWrite() error }); ok && err == nil {
			_ = half.CloseWrite()
		} else {
			_ = server.Close()
		}
	}()
	_, _ = io.Copy(client, server)
}
