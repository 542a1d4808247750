// Package chatapi serves the Socket.IO namespace /chat. Each event from a client is a call
// of a chat capability, and that call's progress comes back as events.
package chatapi

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/zishang520/socket.io/servers/socket/v3"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/authapi"
)

// Mount adds /socket.io/ to a gateway, until ctx ends.
func Mount(ctx context.Context, mux *http.ServeMux, auth *authapi.API) {
	door := auth.Door
	options := socket.DefaultServerOptions()
	options.SetMaxHttpBufferSize(2 * capability.MaxText) // room for JSON's escapes
	options.SetServeClient(false)
	server := socket.NewServer(nil, options)
	server.Use(func(_ *socket.Socket, next func(*socket.ExtendedError)) {
		next(socket.NewExtendedError("connect to the namespace /chat", nil))
	})
	_ = server.Of("/chat", nil).On("connection", func(args ...any) { serve(ctx, door, args[0].(*socket.Socket)) })
	transport := server.ServeHandler(nil)
	context.AfterFunc(ctx, func() { server.Close(nil) })

	// Every request is checked, not only the first, and a handshake is a GET, which the
	// gateway's own check of origins lets through.
	mux.HandleFunc("/socket.io/", func(w http.ResponseWriter, r *http.Request) {
		if origin, err := url.Parse(r.Header.Get("Origin")); err != nil || r.Header.Get("Origin") != "" && origin.Host != r.Host && origin.String() != door.URL {
			http.Error(w, "this request comes from another site", http.StatusForbidden)
			return
		}
		if _, err := door.Identify(r); err != nil {
			res := envelope.Refuse(envelope.Request{}, err)
			http.Error(w, res.Diagnostics[0].Message, res.HTTPStatus())
			return
		}
		control := http.NewResponseController(w) // a long poll outlasts the server's limits
		_, _ = control.SetReadDeadline(time.Now().Add(time.Minute)), control.SetWriteDeadline(time.Now().Add(2*time.Minute))
		transport.ServeHTTP(w, r)
	})
}
