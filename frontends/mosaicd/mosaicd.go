// Package mosaicd is the mosaicd program: package daemon with the model SDKs, Socket.IO, the
// dashboard and the trace exporter. Those take minutes to compile, so tests and services that
// need only the broker import daemon instead.
package mosaicd

import (
	"context"

	"github.com/mosaicstack/mosaic/adapter/llm"
	"github.com/mosaicstack/mosaic/adapter/tracing"
	"github.com/mosaicstack/mosaic/frontends/chatapi"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/web"
)

// Config returns that of the whole program. Add your own capabilities, and pass it to daemon.Main.
func Config() daemon.Config {
	config := daemon.Config{Models: llm.Connector, Mounts: []daemon.Mount{chatapi.Mount, web.Mount}}
	if tracing.Wanted() {
		config.Tracing = func(ctx context.Context) (daemon.Tracer, error) { return tracing.New(ctx) }
	}
	return config
}
