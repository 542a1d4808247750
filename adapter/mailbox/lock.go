package mailbox

import (
	"context"
	"errors"
	"os"
	"syscall"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Lock waits for a named lock. It dies with the process, so none is ever left behind.
func (s Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	return s.lock(ctx, name, syscall.LOCK_EX)
}

// TryLock is Lock without the wait. It fails if the lock is held.
func (s Store) TryLock(ctx context.Context, name string) (unlock func(), err error) {
	return s.lock(ctx, name, syscall.LOCK_EX|syscall.LOCK_NB)
}

func (s Store) lock(ctx context.Context, name string, how int) (func(), error) {
	if err := ensure(s.path("locks")); err != nil {
		return nil, Verdict(err)
	}
	f, err := os.OpenFile(s.path("locks", name), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, Verdict(err)
	}
	// A child that is being started shares the descriptor, so closing alone could release late.
	unlock := func() { _, _ = flock(f, syscall.LOCK_UN), f.Close() }
	if err = flock(f, how|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) && how&syscall.LOCK_NB == 0 {
		got := make(chan error, 1)
		go func() { got <- flock(f, how) }()
		select {
		case err = <-got:
		case <-ctx.Done():
			go func() { <-got; unlock() }()
			return nil, envelope.Unavailable.New("mailbox.busy", "another call is still using the local mailbox; try again").Retry()
		}
	}
	if err != nil {
		unlock()
		return nil, Verdict(err)
	}
	return unlock, nil
}

func flock(f *os.File, how int) error {
	for {
		if err := syscall.Flock(int(f.Fd()), how); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}
