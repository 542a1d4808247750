package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"

	_ "modernc.org/sqlite" // the driver
)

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
	if _, err = pool.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err == nil {
		_, err = sqlite.migrate(ctx, pool)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the database %s: %w", path, err), pool.Close())
	}
	return newDB(pool, nil, log), nil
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
