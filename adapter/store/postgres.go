package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// beginSerial waits for every other replica's write. The lock is the schema's, so that
// two installations can share a database.
const beginSerial = `BEGIN; SELECT pg_advisory_xact_lock(hashtext('mosaicd'), hashtext(current_schema()))`

// dial returns the pool for a postgres:// URL. No error repeats the URL, which may hold a password.
func dial(address string) (*sql.DB, *pgx.ConnConfig, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" {
		return nil, nil, errors.New("--database must be a URL such as postgres://mosaicd@db.example.test/mosaic; leave it out to use SQLite")
	}
	options := u.Query()
	defaults := map[string]string{
		"connect_timeout": "5", "application_name": "mosaicd",
		// A replica that freezes or loses its network must not keep the others from writing.
		"idle_in_transaction_session_timeout": "10s", "tcp_keepalives_idle": "10", "tcp_keepalives_interval": "5", "tcp_keepalives_count": "3",
		"synchronous_commit": "on",
		// Without the first, one user's nearest insights are lost among others'; without the second,
		// a rare word is planned for like a common one.
		"hnsw.iterative_scan": "strict_order", "plan_cache_mode": "force_custom_plan",
	}
	if !onThisMachine(u) && os.Getenv("PGSSLMODE") == "" {
		defaults["sslmode"] = "verify-full"
	}
	for name, value := range defaults {
		if !options.Has(name) {
			options.Set(name, value)
		}
	}
	u.RawQuery = options.Encode()
	config, err := pgx.ParseConfig(u.String())
	if err != nil {
		return nil, nil, fmt.Errorf("--database is not a URL that PostgreSQL takes: %w", errors.Unwrap(err))
	}
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(16)
	pool.SetMaxIdleConns(16)
	return pool, config, nil
}

func onThisMachine(u *url.URL) bool {
	host := cmp.Or(u.Query().Get("host"), u.Hostname(), os.Getenv("PGHOST"))
	ip, _ := netip.ParseAddr(host)
	return host == "" || host == "localhost" || ip.IsLoopback() || strings.HasPrefix(host, "/")
}

// OpenPostgres opens a PostgreSQL database, which must have exactly this version's
// schema: see Migrate. It runs no DDL.
func OpenPostgres(ctx context.Context, address string, log *slog.Logger) (*DB, error) {
	pool, config, err := dial(address)
	if err != nil {
		return nil, err
	}
	c := &cluster{config: config}
	if _, err = postgres.verify(ctx, pool); err == nil {
		err = pool.QueryRowContext(ctx, `SELECT 'mosaicd_' || md5(current_schema())`).Scan(&c.channel)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot use the database: %w", err), pool.Close())
	}
	db := newDB(pool, c, log)
	c.start(ctx, db)
	return db, nil
}

// Migrate brings a PostgreSQL database to this version's schema, and returns its number.
func Migrate(ctx context.Context, address string) (int64, error) {
	return withPool(ctx, address, postgres.migrate)
}

// Verify checks, and changes nothing, that a PostgreSQL database has this version's schema.
func Verify(ctx context.Context, address string) (int64, error) {
	return withPool(ctx, address, postgres.verify)
}

func withPool(ctx context.Context, address string, f func(context.Context, *sql.DB) (int64, error)) (int64, error) {
	pool, _, err := dial(address)
	if err != nil {
		return 0, err
	}
	defer pool.Close()
	return f(ctx, pool)
}
