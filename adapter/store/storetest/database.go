package storetest

import (
	"context"
	"database/sql"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/store"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Variable names the URL of a PostgreSQL server. If it is set, tests use that instead of SQLite.
const Variable = "MOSAIC_TEST_POSTGRES"

// Database is the path of an SQLite file, or the URL of a PostgreSQL schema.
type Database string

// New returns an empty database on the engine that Variable selects.
func New(t testing.TB) Database {
	t.Helper()
	server := os.Getenv(Variable)
	if server == "" {
		return Database(filepath.Join(t.TempDir(), "odd ?#% name.db"))
	}
	address, err := NewSchema(t.Context(), server)
	is.New(t).NoErr(err)
	_, err = store.Migrate(t.Context(), address)
	is.New(t).NoErr(err)
	return Database(address)
}

// OnSQLite returns an open database, whatever Variable selects. It is for tests under
// testing/synctest, whose clock stands still while a server's connection is read.
func OnSQLite(t testing.TB) *store.DB {
	t.Helper()
	path := filepath.Join(t.TempDir(), "db")
	Seed(t, path)
	return Database(path).Open(t)
}

// Seed puts an empty, migrated SQLite database at a path. Copying one is many times quicker
// than migrating, which a suite with a daemon for each test would do a thousand times.
func Seed(t testing.TB, path string) {
	t.Helper()
	content, err := migrated()
	is.New(t).NoErr(err)
	is.New(t).NoErr(os.WriteFile(path, content, 0o600))
}

var migrated = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "mosaic-store-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "db")
	db, err := Database(path).TryOpen(context.Background())
	if err == nil {
		err = db.Close()
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
})

// NewSchema makes an empty schema on a server, and returns a URL that selects it.
func NewSchema(ctx context.Context, server string) (string, error) {
	name := "test_" + envelope.NewID()
	// The extension is the database's, so it must not land in whichever schema comes first.
	err := Database(server).Exec(ctx, `SELECT pg_advisory_xact_lock(0); CREATE EXTENSION IF NOT EXISTS vector; CREATE SCHEMA `+name)
	return server + "&search_path=" + name + ",public", err
}

// Postgres reports which engine it is on.
func (d Database) Postgres() bool { return strings.HasPrefix(string(d), "postgres://") }

// Open opens it until the test ends.
func (d Database) Open(t testing.TB) *store.DB {
	t.Helper()
	db, err := d.TryOpen(t.Context())
	is.New(t).NoErr(err)
	t.Cleanup(func() { is.New(t).NoErr(db.Close()) })
	return db
}

// TryOpen is Open for a test that expects an error.
func (d Database) TryOpen(ctx context.Context) (*store.DB, error) {
	if d.Postgres() {
		return store.OpenPostgres(ctx, string(d), slog.New(slog.DiscardHandler))
	}
	return store.Open(ctx, string(d), slog.New(slog.DiscardHandler))
}

// Exec runs statements behind the store's back.
func (d Database) Exec(ctx context.Context, statements string) error {
	driver, source := "pgx", string(d)
	if !d.Postgres() {
		driver, source = "sqlite", (&url.URL{Scheme: "file", Path: source, RawQuery: "_pragma=busy_timeout(5000)"}).String()
	}
	raw, err := sql.Open(driver, source)
	if err != nil {
		return err
	}
	defer raw.Close()
	_, err = raw.ExecContext(ctx, statements)
	return err
}
