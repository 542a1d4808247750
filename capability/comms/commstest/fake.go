// Package commstest holds the contract that every comms transport passes, and a fake
// transport that passes it too.
package commstest

import (
	"context"
	"slices"
	"sync"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/registry"
)

// Site is the name of the fake's site.
const Site = "home"

// Fake is a comms.Transport in memory, shared by all its seats. It is safe for concurrent use.
type Fake struct {
	peers []comms.Address

	mu       sync.Mutex
	messages []comms.Message
	arrived  chan struct{}
}

// NewFake returns a transport that knows the given addresses.
func NewFake(peers ...comms.Address) *Fake {
	return &Fake{peers: peers, arrived: make(chan struct{})}
}

// Provider routes every address to f.
func (f *Fake) Provider() capability.Provider {
	return capability.Provide(func(_ context.Context, call *capability.Invocation) (comms.Office, error) {
		self, err := comms.AddressOf(call.Actor, comms.Asserted)
		return comms.Office{
			Self: self, Trust: comms.Asserted, Site: Site,
			Routes: map[string]comms.Transport{registry.LocalRoute: f, registry.RemoteRoute: f},
		}, err
	})
}

// Messages returns all that was sent, in order.
func (f *Fake) Messages() []comms.Message {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.messages)
}

// Peers implements comms.Courier.
func (f *Fake) Peers(context.Context) ([]comms.Address, error) { return f.peers, nil }

// Send implements comms.Courier.
func (f *Fake) Send(_ context.Context, m comms.Message) (comms.Delivery, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if i := f.index(m.ID); i >= 0 {
		return f.messages[i].Delivery, nil
	}
	m.Delivery = comms.Delivered
	f.messages = append(f.messages, m)
	close(f.arrived)
	f.arrived = make(chan struct{})
	return m.Delivery, nil
}

func (f *Fake) index(id string) int {
	return slices.IndexFunc(f.messages, func(m comms.Message) bool { return m.ID == id })
}

// Message implements comms.Mailbox.
func (f *Fake) Message(_ context.Context, id string) (comms.Message, bool, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if i := f.index(id); i >= 0 {
		return f.messages[i], true, nil
	}
	return comms.Message{}, false, nil
}

// Inbox implements comms.Mailbox.
func (f *Fake) Inbox(_ context.Context, q comms.Query) ([]comms.Message, error) {
	messages := slices.DeleteFunc(f.Messages(), func(m comms.Message) bool { return !q.Matches(m) })
	slices.SortFunc(messages, comms.Compare)
	return q.Keep(messages), nil
}

// Acknowledge implements comms.Mailbox.
func (f *Fake) Acknowledge(_ context.Context, m comms.Message) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.messages[f.index(m.ID)].Delivery = comms.Acknowledged
	return nil
}

// Refresh implements comms.Exchanger. The fake is never behind.
func (*Fake) Refresh(context.Context) error { return nil }

// Flush implements comms.Exchanger. The fake queues nothing.
func (*Fake) Flush(context.Context) {}

// Watch implements comms.Exchanger.
func (f *Fake) Watch(ctx context.Context) func() {
	f.mu.Lock()
	defer f.mu.Unlock()
	return comms.Until(ctx, f.arrived)
}
