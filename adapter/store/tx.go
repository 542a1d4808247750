package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Tx is the transaction that a group of jobs shares. Its statements are prepared once.
type Tx struct {
	db *DB
	// conn is nil until the first commit, and after one that failed.
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	// last runs after the group's jobs, and done after its commit.
	last []func() error
	done []func()
	// group counts the groups, so that a job can tell whether it is in a new one.
	group int64
}

func (tx *Tx) prepare(statement string, args []any) (stmt *sql.Stmt, err error) {
	if err := storable(args); err != nil {
		return nil, err
	}
	if stmt = tx.statements[statement]; stmt == nil {
		if stmt, err = tx.conn.PrepareContext(context.Background(), statement); err == nil {
			tx.statements[statement] = stmt
		}
	}
	return stmt, err
}

// Exec runs a statement, whose text must be a constant, and returns the rows affected.
func (tx *Tx) Exec(statement string, args ...any) (int64, error) {
	stmt, err := tx.prepare(statement, args) //nolint:sqlclosecheck // kept with the connection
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
	stmt, err := tx.prepare(statement, args) //nolint:sqlclosecheck // kept with the connection
	if err != nil {
		return err
	}
	return stmt.QueryRow(args...).Scan(into...)
}

// OnCommit runs f once the job's writes are durable, before its caller hears of it and in
// the order of commits. That makes it the place to update a cache or wake a waiter.
func (tx *Tx) OnCommit(f func()) { tx.done = append(tx.done, f) }

// insert adds rows through a statement in which %s stands for the list of values. Over a
// network it sends many at a time, in a few sizes so that few statements are prepared.
func (tx *Tx) insert(statement string, rows [][]any) error {
	size := 1
	if tx.db.Shared() {
		size = 64
	}
	for ; len(rows) > 0; rows = rows[size:] {
		for size > len(rows) {
			size /= 4
		}
		if _, err := tx.Exec(fmt.Sprintf(statement, placeholders(size, len(rows[0]))), slices.Concat(rows[:size]...)...); err != nil {
			return err
		}
	}
	return nil
}

// placeholders returns "($1, $2), ($3, $4)" for two rows of two columns.
func placeholders(rows, columns int) string {
	text := []byte("($1")
	for i := 1; i < rows*columns; i++ {
		if i%columns == 0 {
			text = append(text, "), ($"...)
		} else {
			text = append(text, ", $"...)
		}
		text = strconv.AppendInt(text, int64(i+1), 10)
	}
	return string(text) + ")"
}

// run commits the group, and notes each job's own error in refusals.
func (tx *Tx) run(group []job, refusals []error) error {
	tx.group++
	alone := len(group) == 1 && group[0].atomic && !tx.db.Shared() // one statement commits by itself
	err := tx.begin(alone)
	if err != nil && tx.db.Shared() { // the connection may have died while it was idle
		tx.abandon()
		err = tx.begin(alone)
	}
	for i := 0; i < len(group) && err == nil; i++ {
		if group[i].atomic {
			err = group[i].run(tx)
		} else {
			refusals[i], err = tx.isolate(group[i].run)
		}
	}
	for i := 0; i < len(tx.last) && err == nil; i++ {
		err = tx.last[i]()
	}
	if err != nil || alone {
		return err
	}
	if _, err = tx.Exec("COMMIT"); err != nil && tx.db.Shared() {
		return envelope.Uncertain.New("store.unconfirmed", "mosaicd's database did not confirm the write (%w)", err)
	}
	return err
}

func (tx *Tx) begin(alone bool) (err error) {
	if tx.conn == nil {
		if tx.conn, err = tx.db.pool.Conn(context.Background()); err != nil {
			return err
		}
	}
	switch {
	case tx.db.Shared():
		_, err = tx.conn.ExecContext(context.Background(), beginSerial)
	case !alone:
		_, err = tx.Exec("BEGIN IMMEDIATE")
	}
	return err
}

// abandon undoes what is uncommitted, and gives the connection back.
func (tx *Tx) abandon() {
	if tx.conn == nil {
		return
	}
	_, _ = tx.conn.ExecContext(context.Background(), "ROLLBACK") // a full disk has rolled back already
	for _, stmt := range tx.statements {
		_ = stmt.Close()
	}
	clear(tx.statements)
	_ = tx.conn.Close()
	tx.conn = nil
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
