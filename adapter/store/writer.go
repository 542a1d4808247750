package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"runtime"
	"sync/atomic"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// maxGroup is the most jobs in one commit.
const maxGroup = 512

type job struct {
	run func(*Tx) error
	// atomic says that the job is one statement, so it needs no savepoint, and that it
	// fails only when the database does, and so its whole group with it.
	atomic bool
	result chan error
}

type writer struct {
	tx       Tx
	jobs     chan job
	stopping chan struct{}
	stopped  chan struct{}
	failing  atomic.Bool
	log      *slog.Logger
}

func startWriter(db *DB, log *slog.Logger) *writer {
	w := &writer{
		tx:   Tx{db: db, statements: map[string]*sql.Stmt{}},
		jobs: make(chan job, maxGroup), stopping: make(chan struct{}), stopped: make(chan struct{}), log: log,
	}
	go w.loop()
	return w
}

// Write runs f in a transaction, and returns once that is durable. If f fails, only its
// own writes are undone. f must be quick: every other write waits for it.
func (db *DB) Write(ctx context.Context, f func(*Tx) error) error {
	return db.writer.submit(ctx, job{run: f})
}

func (w *writer) submit(ctx context.Context, j job) error {
	j.result = make(chan error, 1)
	select {
	case w.jobs <- j:
	case <-ctx.Done():
		return unavailable(ctx.Err())
	}
	select {
	case err := <-j.result:
		return unavailable(err)
	case <-w.stopped:
		if len(j.result) > 0 {
			return unavailable(<-j.result)
		}
		return unavailable(errors.New("it is closed"))
	case <-ctx.Done():
		return envelope.Uncertain.New("store.timeout", "mosaicd's database did not confirm the write in time")
	}
}

func (w *writer) loop() {
	defer close(w.stopped)
	for {
		select {
		case first := <-w.jobs:
			runtime.Gosched() // under load, calls that are nearly done can then share this commit
			group := []job{first}
			for len(group) < maxGroup && len(w.jobs) > 0 {
				group = append(group, <-w.jobs)
			}
			w.commit(group)
		case <-w.stopping:
			if len(w.jobs) == 0 {
				return
			}
		}
	}
}

func (w *writer) commit(group []job) {
	tx, refusals := &w.tx, make([]error, len(group))
	err := tx.run(group, refusals)
	if w.note(err); err != nil {
		tx.abandon()
		tx.done = nil
	}
	for _, f := range tx.done {
		f()
	}
	tx.last, tx.done = nil, nil
	for i, j := range group {
		j.result <- cmp.Or(err, refusals[i])
	}
}

func (w *writer) note(err error) {
	switch was := w.failing.Swap(err != nil); {
	case err != nil && !was:
		w.log.Error("the database cannot be written, so no call will run", "error", err)
	case err == nil && was:
		w.log.Info("the database can be written again")
	}
}

func (w *writer) stop() {
	close(w.stopping)
	<-w.stopped
	w.tx.abandon()
}
