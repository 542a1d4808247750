package daemon

import (
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/policy"
)

// RecoveryCorrelationID marks, in the trail, the read-backs that mosaicd makes on an
// actor's behalf after a crash.
const RecoveryCorrelationID = "mosaicd-recovery"

// keepRecovering reads back the writes that were under way when this or another replica died.
func (d *Daemon) keepRecovering() {
	for again := true; again; again = capability.Pause(d.life, 15*time.Second) {
		interrupted, _ := d.ledger.Recover(d.life) // the store logs a failure, and the next round tries again
		d.readBack(interrupted)
	}
}

// readBack reconciles the writes that a crash interrupted. It sends nothing.
func (d *Daemon) readBack(interrupted []operation.Entry) {
	for _, entry := range interrupted {
		kind, name, _ := strings.Cut(entry.Owner, ":")
		actor := policy.Actor{Kind: policy.Kind(kind), Name: name}
		if seat, ok := d.seats.Seat(name); ok && actor.Kind == policy.Seat {
			actor = seat.Actor()
		}
		if user, err := d.accounts.User(d.life, name); err == nil && actor.Kind == policy.User {
			actor = user.Actor()
		}
		if d.life.Err() != nil {
			return
		}
		_, err := operation.Reconcile.Call(d.life, d.engine.As(actor), operation.KeyInput{Key: entry.Key}, capability.WithCorrelationID(RecoveryCorrelationID))
		d.log.Warn("read back a write that a crash interrupted", "actor", entry.Owner, "capability", entry.CapabilityID, "key", entry.Key, "status", envelope.StatusOf(err))
	}
}

// keepIndexing keeps the trail's search index close behind the trail.
func (d *Daemon) keepIndexing() {
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			_ = d.trail.Index(d.life) // the store logs a failing disk, and the next tick tries again
		case <-d.life.Done():
			return
		}
	}
}
