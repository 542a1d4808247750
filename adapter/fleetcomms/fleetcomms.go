// Package fleetcomms carries messages through a git repository that sites share:
//
//	sites/<site>/<time>__to-<seat>__from-<site>.<seat>__<id>.md   a message to that site
//	acks/<site>/<the same name>                                   its acknowledgment
//	seats/<site>/<seat>                                           a seat that reads there
//
// Readers follow every branch, so people can commit such files by hand. Each mailbox
// writes to a branch of its own, so senders never race. Whatever is to be pushed is in
// the local mailbox first, and a path that is pushed twice is still one message.
package fleetcomms

import (
	"context"
	"path/filepath"
	"time"

	"github.com/mosaicstack/mosaic/adapter/mailbox"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
)

// pollInterval is how often a waiting reader asks the remote.
const pollInterval = 2 * time.Second

// Transport is the comms.Transport of one shared repository.
type Transport struct {
	mailbox.Store
	// URL is the repository, and Site this site's name.
	URL, Site string
	// Self is the seat that Flush makes known. It is empty for a watcher.
	Self comms.Address
	// Environ is the environment of git, through which it finds its credentials.
	Environ []string
}

var _ comms.Transport = (*Transport)(nil)

// Send stores m and pushes it, together with whatever else is waiting.
func (t *Transport) Send(ctx context.Context, m comms.Message) (comms.Delivery, error) {
	m.Delivery = comms.Queued
	if err := t.Put(ctx, mailbox.Record{Message: m, Source: nameOf(m, t.Site).String()}); err != nil {
		return "", err
	}
	t.flush(ctx, func() bool {
		state, _ := t.Delivery(ctx, m.ID)
		return state == comms.Queued
	})
	state, err := t.Delivery(context.WithoutCancel(ctx), m.ID)
	return state, capability.Unconfirmed(err)
}

// Acknowledge marks m as read here. The next Flush tells its sender.
func (t *Transport) Acknowledge(ctx context.Context, m comms.Message) error {
	source, err := t.Source(ctx, m.ID)
	if err == nil {
		err = t.enqueue(acksDir + "/" + source)
	}
	if err != nil {
		return err
	}
	return capability.Unconfirmed(t.Advance(ctx, comms.Acknowledged, m.ID))
}

// Flush implements comms.Exchanger.
func (t *Transport) Flush(ctx context.Context) {
	if t.Self != "" && !t.Knows(t.Self) && t.enqueue(seatsDir+"/"+t.Site+"/"+string(t.Self)) == nil {
		_ = t.Meet(t.Self) // if not, the next call announces it again
	}
	t.flush(ctx, t.backlogged)
}

// Refresh implements comms.Exchanger.
func (t *Transport) Refresh(ctx context.Context) error {
	unlock, err := t.Lock(ctx, "pull")
	if err != nil {
		return err
	}
	defer unlock()
	return reader{t.repo("in.git"), t.remote(), t.Site, t.Store}.pull(ctx)
}

// Watch implements comms.Exchanger.
func (*Transport) Watch(ctx context.Context) func() {
	return func() { capability.Pause(ctx, pollInterval) }
}

func (t *Transport) repo(name string) repo { return repo{filepath.Join(t.Dir, name), t.Environ} }

func (t *Transport) remote() remote { return remote{t.URL, filepath.Join(t.Dir, "silent")} }
