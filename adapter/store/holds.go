package store

import (
	"context"
	"sync"
	"time"
)

// holds gives out sole use of names, among all replicas. A hold ends with its process.
type holds struct {
	cluster *cluster
	// here has a channel for each name that this process holds, which is closed on release.
	here sync.Map
}

// try takes a name if it is free. If not, release is nil, and freed is closed when a
// holder in this process lets go.
func (h *holds) try(ctx context.Context, name string) (release func(), freed <-chan struct{}, err error) {
	released := make(chan struct{})
	if other, held := h.here.LoadOrStore(name, released); held {
		return nil, other.(chan struct{}), nil
	}
	letGo := func() { h.here.Delete(name); close(released) }
	if h.cluster == nil {
		return letGo, nil, nil
	}
	if locked, err := h.cluster.lock(ctx, "pg_try_advisory_lock", name); !locked {
		letGo()
		return nil, nil, unavailable(err)
	}
	return func() {
		_, _ = h.cluster.lock(ctx, "pg_advisory_unlock", name) // a failure ends the session, and the lock with it
		letGo()
	}, nil, nil
}

// take waits for a name until ctx ends.
func (h *holds) take(ctx context.Context, name string) (func(), error) {
	for {
		release, freed, err := h.try(ctx, name)
		if release != nil || err != nil {
			return release, err
		}
		select {
		case <-freed:
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
