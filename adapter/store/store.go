// Package store is mosaicd's database, on SQLite or on PostgreSQL. Queries keep to the
// SQL that both share, with $1 placeholders.
//
// On both, writes are serial: on PostgreSQL each commit takes one lock that all replicas
// share. So a job may read and then write, and nothing changes in between.
package store

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// DB is an open database. Reads run side by side; writes are committed in groups by
// one goroutine. An SQLite file has one such DB, and PostgreSQL any number.
type DB struct {
	pool   *sql.DB
	writer *writer
	// cluster is nil on SQLite.
	cluster *cluster
	// watched has a channel for each topic that is waited for.
	watched sync.Map
	mirrors mirrors
	// prepared has a *sql.Stmt for the text of each read.
	prepared sync.Map
}

func newDB(pool *sql.DB, cluster *cluster, log *slog.Logger) *DB {
	db := &DB{pool: pool, cluster: cluster}
	db.writer = startWriter(db, log)
	return db
}

// Shared reports whether the database is PostgreSQL, which other replicas may be using.
func (db *DB) Shared() bool { return db.cluster != nil }

// Pool returns the connections, for River, which keeps tables of its own on PostgreSQL.
func (db *DB) Pool() *sql.DB { return db.pool }

// Close finishes the writes that are queued, and closes the database.
func (db *DB) Close() error {
	db.writer.stop()
	if db.Shared() {
		db.cluster.close()
	}
	return db.pool.Close()
}

// Ready returns nil if the database can be written. After a failed commit it tries one,
// so that it recovers without waiting for a call.
func (db *DB) Ready(ctx context.Context) error {
	if !db.writer.failing.Load() {
		return db.Refresh(ctx)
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

// HasKey reports whether the database is bound to a master key yet.
func (db *DB) HasKey(ctx context.Context) (bool, error) {
	found, err := query(ctx, db, scanValue[string], `SELECT value FROM settings WHERE name = 'key'`)
	return len(found) > 0, err
}
