package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// query reads committed rows, each through scan. Values belong in args, never in the statement.
func query[T any](ctx context.Context, db *DB, scan func(*sql.Rows) (T, error), statement string, args ...any) ([]T, error) {
	if err := storable(args); err != nil {
		return nil, err
	}
	rows, err := db.read(ctx, statement, args)
	var items []T
	if err == nil {
		items, err = collect(rows, scan)
	}
	if err != nil && errors.Is(ctx.Err(), context.Canceled) { // which is no fault of the database
		return nil, envelope.Unavailable.New("call.cancelled", "the call was interrupted").Retry()
	}
	return items, unavailable(err)
}

// read runs a statement. On SQLite it is parsed only once; pgx does that by itself.
func (db *DB) read(ctx context.Context, statement string, args []any) (*sql.Rows, error) {
	if db.Shared() {
		return db.pool.QueryContext(ctx, statement, args...)
	}
	prepared, known := db.prepared.Load(statement)
	if !known {
		stmt, err := db.pool.PrepareContext(ctx, statement) // it is closed with the pool
		if err != nil {
			return nil, err
		}
		prepared, _ = db.prepared.LoadOrStore(statement, stmt)
	}
	return prepared.(*sql.Stmt).QueryContext(ctx, args...)
}

// exec makes a write of one statement, and reports whether it changed a row.
func (db *DB) exec(ctx context.Context, statement string, args ...any) (bool, error) {
	changed := new(int64)
	err := db.Write(ctx, func(tx *Tx) (err error) {
		*changed, err = tx.Exec(statement, args...)
		return err
	})
	return err == nil && *changed > 0, err
}

// Rows is query inside a write: it sees what the job has written so far.
func Rows[T any](tx *Tx, scan func(*sql.Rows) (T, error), statement string, args ...any) ([]T, error) {
	stmt, err := tx.prepare(statement, args) //nolint:sqlclosecheck // kept with the connection
	if err != nil {
		return nil, err
	}
	rows, err := stmt.Query(args...)
	if err != nil {
		return nil, err
	}
	return collect(rows, scan)
}

// errEnough from a scan ends its query with the rows before.
var errEnough = errors.New("enough rows")

func collect[T any](rows *sql.Rows, scan func(*sql.Rows) (T, error)) (items []T, _ error) {
	defer rows.Close()
	for rows.Next() {
		item, err := scan(rows)
		if errors.Is(err, errEnough) {
			break
		}
		if err != nil {
			return nil, unavailable(err)
		}
		items = append(items, item)
	}
	return items, unavailable(rows.Err())
}

// first returns the first row that a query found, or else the error that missing makes.
func first[T any](rows []T, err error, missing func() error) (row T, _ error) {
	switch {
	case err != nil:
		return row, err
	case len(rows) == 0:
		return row, missing()
	}
	return rows[0], nil
}

// scanValue scans a row of one column.
func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// storable refuses, on both engines, the one character that PostgreSQL's text cannot hold.
func storable(args []any) error {
	for _, arg := range args {
		if text, ok := arg.(string); ok && strings.IndexByte(text, 0) >= 0 {
			return envelope.Invalid.New("input.invalid", "the text holds a NUL character, which cannot be stored; remove it")
		}
	}
	return nil
}

// unavailable classifies a database's error, after which nothing has changed.
func unavailable(err error) error {
	if err == nil || envelope.StatusOf(err) != "" {
		return err
	}
	return envelope.Unavailable.New("store.unavailable", "mosaicd cannot use its database (%w); an operator should check its disk and log", err).Retry()
}

// micros scans a stored time.
type micros struct{ into *time.Time }

func (m micros) Scan(value any) error {
	n, ok := value.(int64)
	if !ok {
		return fmt.Errorf("a stored time is a %T", value)
	}
	*m.into = time.UnixMicro(n).UTC()
	return nil
}

func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
