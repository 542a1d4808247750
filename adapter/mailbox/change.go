package mailbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/mosaicstack/mosaic/adapter/internal/disk"
	"github.com/mosaicstack/mosaic/capability/comms"
)

// change is a run of writes under the store's lock.
type change struct {
	Store
	// bulk skips the syncs, for a caller that syncs once when it is done.
	bulk bool
	// touched holds the folders whose entries have changed.
	touched map[string]bool
}

func (s Store) reading(ctx context.Context, f func() error) error {
	unlock, err := s.lock(ctx, "store", syscall.LOCK_SH)
	if err != nil {
		return err
	}
	defer unlock()
	return Verdict(f())
}

func (s Store) writing(ctx context.Context, f func(*change) error) error {
	unlock, err := s.lock(ctx, "store", syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer unlock()
	c := &change{Store: s, touched: map[string]bool{}}
	err = f(c)
	for dir := range c.touched {
		if !c.bulk {
			err = errors.Join(err, disk.SyncDir(dir))
		}
	}
	return Verdict(err)
}

// touch makes the folder for an entry that is about to be written.
func (c *change) touch(entry string) error {
	dir := filepath.Dir(entry)
	if c.touched[dir] {
		return nil
	}
	c.touched[dir] = true
	return ensure(dir)
}

// add stores a message that is not there. The last step is the one that makes it exist.
func (c *change) add(r Record) error {
	at := slot{r.Delivery, filepath.Join(string(r.To), r.SentAt.UTC().Format("20060102T150405.000000000")+"-"+r.ID)}
	link, draft := c.path("ids", r.ID), c.path("draft")
	r.Delivery = ""
	if err := errors.Join(c.touch(link), c.touch(c.file(at)), write(draft, r, !c.bulk), unlessMissing(syscall.Unlink(link))); err != nil {
		return err
	}
	if err := os.Symlink(at.name, link); err != nil {
		return err
	}
	return os.Rename(draft, c.file(at))
}

func (c *change) advance(id string, to comms.Delivery) error {
	at, found, err := c.locate(id)
	if !found || !at.delivery.Before(to) {
		return err
	}
	return c.move(at, to)
}

func (c *change) move(at slot, to comms.Delivery) error {
	target := c.file(slot{to, at.name})
	if err := c.touch(target); err != nil {
		return err
	}
	return os.Rename(c.file(at), target)
}
