package daemon

import (
	"time"

	"github.com/mosaicstack/mosaic/adapter/sandbox"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/frontends/internal/wiring"
	"github.com/mosaicstack/mosaic/registry"
)

// Comms returns the folder of the messages that are not in the database: those of tmux,
// fleet-comms and Matrix.
func (s State) Comms() string { return s.path("comms") }

// commsPorts also starts the watchers, which deliver what is queued without anyone's call.
func (d *Daemon) commsPorts() capability.Ports {
	messages := d.db.Messages(d.seats)
	post := wiring.Post{Shared: d.shared, Dir: d.State.Comms(), Terminals: &sandbox.Keeper{Dir: d.State.Sandboxes()}}
	herald := post.Herald(messages)
	if d.db.Shared() {
		herald.Arrivals = messages.Arrivals
	}
	post.Native = func(self comms.Address) comms.Transport { return herald.Announcing(messages.For(self)) }
	watch := func(interval time.Duration, deliver func()) {
		d.background.Go(func() {
			for capability.Pause(d.life, interval) {
				deliver()
			}
		})
	}
	watch(3*time.Second, func() { post.Flush(d.life, registry.FleetComms) })
	watch(500*time.Millisecond, func() {
		if post.IsNative() {
			herald.Tell(d.life)
		} else {
			post.Flush(d.life, registry.Tmux)
		}
	})
	return capability.Ports{capability.Provide(post.Office)}
}
