// Package mailbox keeps messages in files, for the transports that need a store of their
// own. Many processes may use one store, and any of them may be killed at any point.
//
// A message is one file that never changes. The folder that it is in is its delivery,
// so a change of state is one rename, and unread mail is listed without touching the rest:
//
//	<delivery>/<recipient>/<time>-<id>   the message
//	ids/<id>                             a link whose text is <recipient>/<time>-<id>
//	peers/<address>                      empty
//	problems/<digest>                    a report of something unreadable
package mailbox

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
)

// Store is the mailbox in one folder, which it makes when first needed.
type Store struct {
	Dir string
}

// Record is a message with its origin.
type Record struct {
	comms.Message
	// Source is where the transport has the message. It tells apart messages whose authors
	// happened on the same id, or whose recipients have the same name.
	Source string `json:"source,omitzero"`
}

// slot is where a message's file is.
type slot struct {
	delivery comms.Delivery
	name     string // <recipient>/<time>-<id>
}

func (s Store) path(parts ...string) string {
	return filepath.Join(append([]string{s.Dir}, parts...)...)
}

func (s Store) file(at slot) string { return s.path(string(at.delivery), at.name) }

// locate returns the slot of a message. A link whose file was never written is no message.
func (s Store) locate(id string) (at slot, found bool, err error) {
	if at.name, err = os.Readlink(s.path("ids", id)); err != nil {
		return at, false, unlessMissing(err)
	}
	for _, at.delivery = range comms.Deliveries() {
		if _, err = os.Lstat(s.file(at)); !errors.Is(err, fs.ErrNotExist) {
			return at, err == nil, err
		}
	}
	return at, false, nil
}

func (s Store) read(at slot) (r Record, err error) {
	err = Load(s.file(at), &r)
	r.Delivery = at.delivery
	return r, err
}

func (s Store) record(id string) (Record, bool, error) {
	at, found, err := s.locate(id)
	if !found {
		return Record{}, false, err
	}
	r, err := s.read(at)
	return r, err == nil, err
}

// Message implements comms.Mailbox.
func (s Store) Message(ctx context.Context, id string) (m comms.Message, found bool, err error) {
	err = s.reading(ctx, func() (err error) {
		var r Record
		r, found, err = s.record(id)
		m = r.Message
		return err
	})
	return m, found, err
}

// Delivery returns how far a message has got, or "" if the store does not hold it.
func (s Store) Delivery(ctx context.Context, id string) (d comms.Delivery, err error) {
	err = s.reading(ctx, func() error {
		at, found, err := s.locate(id)
		if found {
			d = at.delivery
		}
		return err
	})
	return d, err
}

// Put stores r, durably, unless the store already holds its id. The error is Uncertain
// if r is there but may not outlast a loss of power.
func (s Store) Put(ctx context.Context, r Record) error {
	stored := false
	err := s.writing(ctx, func(c *change) (err error) {
		if _, stored, err = s.locate(r.ID); !stored && err == nil {
			err = c.add(r)
			stored = err == nil
		}
		return err
	})
	if stored {
		return capability.Unconfirmed(err)
	}
	return err
}

// Advance moves messages on to a later state. It leaves those that are past it.
func (s Store) Advance(ctx context.Context, to comms.Delivery, ids ...string) error {
	return s.writing(ctx, func(c *change) (err error) {
		for _, id := range ids {
			err = errors.Join(err, c.advance(id, to))
		}
		return err
	})
}

// Move changes a message's state if it is in the state from, and reports whether it was.
// An empty to removes the message.
func (s Store) Move(ctx context.Context, id string, from, to comms.Delivery) (moved bool, err error) {
	err = s.writing(ctx, func(c *change) error {
		at, found, err := s.locate(id)
		if moved = found && at.delivery == from; !moved {
			return err
		}
		if to == "" {
			return errors.Join(os.Remove(s.file(at)), os.Remove(s.path("ids", id)))
		}
		return c.move(at, to)
	})
	return moved && err == nil, err
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Source returns the source of a message that the store holds.
func (s Store) Source(ctx context.Context, id string) (source string, err error) {
	err = s.reading(ctx, func() error {
		r, _, err := s.record(id)
		source = r.Source
		return err
	})
	return source, err
}
