package mailbox

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"syscall"

	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// chunk is how many messages are imported under one hold of the lock.
const chunk = 256

// Batch is what a transport has read from a log that sites share.
type Batch struct {
	Records []Record
	Acks    []Ack
	Peers   []comms.Address
	// Problems says what is wrong with each source. "" withdraws an earlier report.
	Problems map[string]string
}

// Ack names a message that its recipient has acknowledged.
type Ack struct {
	ID, Source string
}

// Problem reports a source as unreadable or, if what is "", as no longer so.
func (b *Batch) Problem(source, what string) {
	if b.Problems == nil {
		b.Problems = map[string]string{}
	}
	b.Problems[source] = what
}

// Import stores a batch, durably. Its messages count as delivered, and their senders as
// asserted, unless this site stored them when it sent them. A batch may be imported
// again, so a transport moves its cursor only afterwards.
func (s Store) Import(ctx context.Context, b Batch) error {
	bulk := len(b.Records)+len(b.Acks) > chunk
	if bulk {
		defer syscall.Sync()
	}
	// Old mail goes straight to its place, since a folder that it passed through would
	// stay large, and slow to list.
	acks := map[Ack]bool{}
	for _, a := range b.Acks {
		acks[a] = true
	}
	if err := inChunks(ctx, s, bulk, b.Records, func(c *change, r Record) error {
		r.Delivery = comms.Delivered
		if a := (Ack{r.ID, r.Source}); acks[a] {
			r.Delivery = comms.Acknowledged
			delete(acks, a)
		}
		return c.receive(r)
	}); err != nil {
		return err
	}
	if err := inChunks(ctx, s, bulk, slices.Collect(maps.Keys(acks)), (*change).acknowledge); err != nil {
		return err
	}
	return errors.Join(s.Meet(b.Peers...), s.keepProblems(b.Problems))
}

func inChunks[T any](ctx context.Context, s Store, bulk bool, items []T, apply func(*change, T) error) error {
	for part := range slices.Chunk(items, chunk) {
		if ctx.Err() != nil {
			return envelope.Unavailable.New("mailbox.behind", "the shared mailbox is still being copied; run the command again to go on").Retry()
		}
		err := s.writing(ctx, func(c *change) (err error) {
			c.bulk = bulk
			for i := 0; i < len(part) && err == nil; i++ {
				err = apply(c, part[i])
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// localID returns the id under which a source's message is kept, and whether a readable
// copy is there. An id that another source has taken gets a suffix.
func (c *change) localID(id, source string) (string, bool) {
	r, found, _ := c.record(id)
	if found && r.Source != source {
		id = id[:min(len(id), 48)] + "-" + digest(source)[:8]
		_, found, _ = c.record(id)
	}
	return id, found
}

func (c *change) receive(r Record) error {
	id, found := c.localID(r.ID, r.Source)
	r.ID, r.SenderTrust = id, comms.Asserted
	if err := c.advance(id, r.Delivery); found || err != nil {
		return err
	}
	if at, damaged, _ := c.locate(id); damaged { // by a crash; it is replaced where it lies
		r.Delivery = at.delivery
	}
	return c.add(r)
}

func (c *change) acknowledge(a Ack) error {
	id, _ := c.localID(a.ID, a.Source)
	return c.advance(id, comms.Acknowledged)
}

// Meet adds to the peers.
func (s Store) Meet(peers ...comms.Address) error {
	for _, peer := range slices.Compact(slices.Sorted(slices.Values(peers))) {
		if s.Knows(peer) {
			continue
		}
		if err := errors.Join(ensure(s.path("peers")), os.WriteFile(s.path("peers", string(peer)), nil, 0o600)); err != nil {
			return Verdict(err)
		}
	}
	return nil
}

// Knows reports whether peer is among the peers.
func (s Store) Knows(peer comms.Address) bool {
	_, err := os.Lstat(s.path("peers", string(peer)))
	return err == nil
}

// Peers implements comms.Courier.
func (s Store) Peers(context.Context) (peers []comms.Address, err error) {
	names, err := Names(s.path("peers"))
	for _, name := range names {
		peers = append(peers, comms.Address(name))
	}
	return peers, err
}
