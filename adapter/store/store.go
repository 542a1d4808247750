// Package store is mosaicd's database. Queries keep to the SQL that SQLite and
// PostgreSQL share, with $1 placeholders; only the migrations belong to one engine.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"time"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"github.com/mosaicstack/mosaic/capability/envelope"
)

//go:embed migrations
var migrations embed.FS

// DB is an open database. Reads run side by side; writes are committed in groups by
// one goroutine. Only one process may write to it.
type DB struct {
	pool   *sql.DB
	writer *writer
}

func connect(path, mode string) (*sql.DB, error) {
	options := url.Values{"mode": {mode}, "_pragma": {"busy_timeout(5000)", "foreign_keys(1)", "synchronous(FULL)"}}
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String())
}

// Open opens or creates the SQLite database at an absolute path, and migrates it. It logs
// when commits start to fail, and when they work again.
func Open(ctx context.Context, path string, log *slog.Logger) (*DB, error) {
	// SQLite gives its other files the mode of this one.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = file.Close()
	}
	pool, err := connect(path, "rw")
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(8)
	pool.SetMaxIdleConns(8)
	db := &DB{pool: pool}
	if err = migrate(ctx, pool); err == nil {
		db.writer, err = startWriter(ctx, pool, log)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the database %s: %w", path, err), pool.Close())
	}
	return db, nil
}

func migrate(ctx context.Context, pool *sql.DB) error {
	if _, err := pool.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	scripts, _ := fs.Sub(migrations, "migrations/sqlite")
	provider, err := goose.NewProvider(goose.DialectSQLite3, pool, scripts)
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err == nil && current > known {
		return fmt.Errorf("it has schema %d, and this mosaicd knows only up to %d; use a newer mosaicd", current, known)
	}
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}

// Close finishes the writes that are queued, and closes the database.
func (db *DB) Close() error { return errors.Join(db.writer.stop(), db.pool.Close()) }

// Ready returns nil if the database can be written. After a failed commit it tries one,
// so that it recovers without waiting for a call.
func (db *DB) Ready(ctx context.Context) error {
	if !db.writer.failing.Load() {
		return nil
	}
	return db.Write(ctx, func(tx *Tx) error {
		_, err := tx.Exec(`INSERT INTO settings (name, value) VALUES ('probe', $1) ON CONFLICT (name) DO UPDATE SET value = excluded.value`, envelope.NewID())
		return err
	})
}

// ErrWrongKey says that the database was made under another master key.
var ErrWrongKey = errors.New("the database was made under another key")

// BindKey ties a new database to a master key's fingerprint, and checks it on an old one.
func (db *DB) BindKey(ctx context.Context, fingerprint string) error {
	var bound string
	err := db.Write(ctx, func(tx *Tx) error {
		if _, err := tx.Exec(`INSERT INTO settings (name, value) VALUES ('key', $1) ON CONFLICT DO NOTHING`, fingerprint); err != nil {
			return err
		}
		return tx.Scan(`SELECT value FROM settings WHERE name = 'key'`, nil, &bound)
	})
	if err == nil && bound != fingerprint {
		return ErrWrongKey
	}
	return err
}

// Backup writes a consistent copy of the database at path, which may be in use, into the
// empty file at to.
func Backup(ctx context.Context, path, to string) error {
	pool, err := connect(path, "ro")
	if err != nil {
		return err
	}
	defer pool.Close()
	var fingerprint string
	if err := pool.QueryRowContext(ctx, `SELECT value FROM settings WHERE name = 'key'`).Scan(&fingerprint); err != nil {
		return fmt.Errorf("it is not a whole database of mosaicd: %w", err)
	}
	_, err = pool.ExecContext(ctx, "VACUUM INTO $1", to)
	return err
}

// query reads committed rows, each through scan.
func query[T any](ctx context.Context, db *DB, scan func(*sql.Rows) (T, error), statement string, args ...any) (items []T, err error) {
	rows, err := db.pool.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, unavailable(err)
	}
	defer rows.Close()
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, unavailable(err)
		}
		items = append(items, item)
	}
	return items, unavailable(rows.Err())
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
