package store

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mosaicstack/mosaic/capability"
)

// cluster is what replicas share through PostgreSQL besides tables: signals and locks.
// Each needs a session of its own.
type cluster struct {
	config *pgx.ConnConfig
	// channel names this installation's signals.
	channel   string
	stop      context.CancelFunc
	listening sync.WaitGroup

	mu    sync.Mutex
	locks *pgx.Conn // nil until it is needed, and after it fails
}

func (c *cluster) start(ctx context.Context, db *DB) {
	ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	c.listening.Go(func() {
		for ctx.Err() == nil {
			c.listen(ctx, db)
			capability.Pause(ctx, 250*time.Millisecond)
		}
	})
}

// listen passes signals on until its connection fails.
func (c *cluster) listen(ctx context.Context, db *DB) {
	conn, err := pgx.ConnectConfig(ctx, c.config)
	if err != nil {
		return // the writer logs a database that is down
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "LISTEN "+c.channel); err != nil {
		return
	}
	db.wakeAll()
	for {
		signal, err := conn.WaitForNotification(ctx)
		if err != nil {
			return
		}
		db.wake(signal.Payload)
	}
}

// lock calls one of PostgreSQL's functions on the advisory lock of a name. A caller's
// cancellation would end the session, and every lock in it, so that is ignored.
func (c *cluster) lock(ctx context.Context, function, name string) (done bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	c.mu.Lock()
	defer c.mu.Unlock()
	for range 2 { // the session may have died while it was idle
		if c.locks == nil {
			if c.locks, err = pgx.ConnectConfig(ctx, c.config); err != nil {
				return false, err
			}
		}
		if err = c.locks.QueryRow(ctx, "SELECT "+function+"(hashtextextended($1, 0))", c.channel+name).Scan(&done); err == nil {
			break
		}
		_ = c.locks.Close(ctx)
		c.locks = nil
	}
	return done, err
}

func (c *cluster) close() {
	c.stop()
	c.listening.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.locks != nil {
		_ = c.locks.Close(context.Background())
	}
}
