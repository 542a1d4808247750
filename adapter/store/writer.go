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

// Tx is the transaction that a group of jobs shares. Its statements are prepared once.
type Tx struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	// undo and done run after a rollback and after a commit.
	undo, done []func()
}

func (tx *Tx) prepare(statement string) (stmt *sql.Stmt, err error) {
	if stmt = tx.statements[statement]; stmt == nil {
		if stmt, err = tx.conn.PrepareContext(context.Background(), statement); err == nil {
			tx.statements[statement] = stmt
		}
	}
	return stmt, err
}

// Exec runs a statement, whose text must be a constant, and returns the rows affected.
func (tx *Tx) Exec(statement string, args ...any) (int64, error) {
	stmt, err := tx.prepare(statement) //nolint:sqlclosecheck // kept until the writer stops
	if err != nil {
		return 0, err
	}
	result, err := stmt.Exec(args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Scan reads the first row of a query, or returns sql.ErrNoRows.
func (tx *Tx) Scan(statement string, args []any, into ...any) error {
	stmt, err := tx.prepare(statement) //nolint:sqlclosecheck // kept until the writer stops
	if err != nil {
		return err
	}
	return stmt.QueryRow(args...).Scan(into...)
}

// OnCommit runs f once the job's writes are durable, before its caller hears of it and in
// the order of commits. That makes it the place to update a cache or wake a waiter.
func (tx *Tx) OnCommit(f func()) { tx.done = append(tx.done, f) }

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

func startWriter(ctx context.Context, pool *sql.DB, log *slog.Logger) (*writer, error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	w := &writer{
		tx:   Tx{conn: conn, statements: map[string]*sql.Stmt{}},
		jobs: make(chan job, maxGroup), stopping: make(chan struct{}), stopped: make(chan struct{}), log: log,
	}
	go w.loop()
	return w, nil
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
	after := tx.done
	if w.note(err); err != nil {
		_, _ = tx.Exec("ROLLBACK") // a full disk has rolled back already
		after = tx.undo
	}
	for _, f := range after {
		f()
	}
	tx.done, tx.undo = nil, nil
	for i, j := range group {
		j.result <- cmp.Or(err, refusals[i])
	}
}

// run commits the group, and notes each job's own error in refusals.
func (tx *Tx) run(group []job, refusals []error) error {
	if len(group) == 1 && group[0].atomic {
		return group[0].run(tx) // one statement commits by itself
	}
	_, err := tx.Exec("BEGIN IMMEDIATE")
	for i := 0; i < len(group) && err == nil; i++ {
		if group[i].atomic {
			err = group[i].run(tx)
		} else {
			refusals[i], err = tx.isolate(group[i].run)
		}
	}
	if err == nil {
		_, err = tx.Exec("COMMIT")
	}
	return err
}

func (w *writer) note(err error) {
	switch was := w.failing.Swap(err != nil); {
	case err != nil && !was:
		w.log.Error("the database cannot be written, so no call will run", "error", err)
	case err == nil && was:
		w.log.Info("the database can be written again")
	}
}

// isolate runs f under a savepoint. refusal is f's own error, and err the database's.
func (tx *Tx) isolate(f func(*Tx) error) (refusal, err error) {
	if _, err = tx.Exec("SAVEPOINT job"); err != nil {
		return nil, err
	}
	hooks := len(tx.done)
	if refusal = f(tx); refusal != nil {
		tx.done = tx.done[:hooks]
		if _, err = tx.Exec("ROLLBACK TO SAVEPOINT job"); err != nil {
			return nil, refusal // it took the whole transaction with it
		}
	}
	_, err = tx.Exec("RELEASE SAVEPOINT job")
	return refusal, err
}

func (w *writer) stop() error {
	close(w.stopping)
	<-w.stopped
	var errs []error
	for _, stmt := range w.tx.statements {
		errs = append(errs, stmt.Close())
	}
	return errors.Join(append(errs, w.tx.conn.Close())...)
}
