package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"text/template"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"
)

// Each migration is a template over a dialect, and serves both engines.
//
//go:embed migrations
var migrations embed.FS

// dialect holds what a migration may ask about its engine.
type dialect struct {
	Postgres bool
	// RowNumber is the type of a 64-bit primary key by which rows are stored.
	RowNumber string
	goose     goose.Dialect
}

var (
	sqlite   = dialect{RowNumber: "INTEGER", goose: goose.DialectSQLite3}
	postgres = dialect{Postgres: true, RowNumber: "BIGINT", goose: goose.DialectPostgres}
)

// steps returns the migrations, in order.
func (d dialect) steps() (steps []*goose.Migration) {
	files, _ := migrations.ReadDir("migrations") // embedded
	for _, file := range files {
		version, _ := goose.NumericComponent(file.Name()) // goose refuses a 0
		steps = append(steps, goose.NewGoMigration(version, &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			var script strings.Builder
			err := template.Must(template.ParseFS(migrations, "migrations/"+file.Name())).Execute(&script, d)
			if err == nil {
				_, err = tx.ExecContext(ctx, script.String())
			}
			return err
		}}, nil))
	}
	return steps
}

func (d dialect) migrate(ctx context.Context, pool *sql.DB) (int64, error) {
	options := []goose.ProviderOption{goose.WithGoMigrations(d.steps()...)}
	if d.Postgres {
		locker, _ := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300)) // valid options
		options = append(options, goose.WithSessionLocker(locker))
	}
	provider, err := goose.NewProvider(d.goose, pool, nil, options...)
	if err != nil {
		return 0, err
	}
	current, known, err := provider.GetVersions(ctx)
	if err == nil && current > known {
		return current, newerSchema(current, known)
	}
	if err == nil {
		_, err = provider.Up(ctx)
	}
	if err == nil && d.Postgres {
		_, err = queueSchema(pool).Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return known, err
}

// queueSchema migrates River's tables.
func queueSchema(pool *sql.DB) *rivermigrate.Migrator[*sql.Tx] {
	migrator, _ := rivermigrate.New(riverdatabasesql.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)}) // a valid configuration
	return migrator
}

func newerSchema(current, known int64) error {
	return fmt.Errorf("it has schema %d, and this mosaicd knows only up to %d; use a newer mosaicd", current, known)
}

// verify only reads, where goose would create its table.
func (d dialect) verify(ctx context.Context, pool *sql.DB) (current int64, _ error) {
	steps := d.steps()
	known, migrated := steps[len(steps)-1].Version, false
	err := pool.QueryRowContext(ctx, `SELECT count(*) > 0 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'goose_db_version'`).Scan(&migrated)
	if migrated {
		err = pool.QueryRowContext(ctx, `SELECT coalesce(max(version_id), 0) FROM goose_db_version`).Scan(&current)
	}
	queue := new(rivermigrate.ValidateResult)
	if err == nil && current == known {
		queue, err = queueSchema(pool).Validate(ctx, nil)
	}
	switch {
	case err != nil || queue.OK:
		return current, err
	case current == known:
		return current, errors.New("the tables of its job queue are behind; run `mosaicd migrate --run --database URL`")
	case current > known:
		return current, newerSchema(current, known)
	}
	return current, fmt.Errorf("it has schema %d, and this mosaicd needs %d; run `mosaicd migrate --run --database URL`", current, known)
}
