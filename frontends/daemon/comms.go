package daemon

import (
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/frontends/internal/wiring"
	"github.com/mosaicstack/mosaic/registry"
)

// Comms returns the folder of the messages that are not in the database: those of tmux,
// fleet-comms and Matrix.
func (s State) Comms() string { return s.path("comms") }

// commsPorts also starts the watchers, which deliver what is queued without anyone's call.
func (d *Daemon) commsPorts() capability.Ports {
	post := wiring.Post{Shared: d.shared, Dir: d.State.Comms(), Native: d.db.Messages(d.seats).For}
	for kind, interval := range map[string]time.Duration{registry.Tmux: 500 * time.Millisecond, registry.FleetComms: 3 * time.Second} {
		d.background.Go(func() {
			for capability.Pause(d.life, interval) {
				post.Flush(d.life, kind)
			}
		})
	}
	return capability.Ports{capability.Provide(post.Office)}
}
