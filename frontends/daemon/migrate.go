package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/adapter/store"
)

func migrateCommand(flags *pflag.FlagSet, config *Config) func(context.Context) error {
	required(flags, &config.Database, "database", databaseUsage)
	run := flags.Bool("run", false, "bring the database to this version's schema")
	verify := flags.Bool("verify", false, "only check that it has this version's schema")
	return func(ctx context.Context) error {
		if *run == *verify {
			return errors.New("give either --run or --verify")
		}
		act := store.Verify
		if *run {
			act = store.Migrate
		}
		version, err := act(ctx, config.Database)
		if err != nil {
			return fmt.Errorf("cannot use the database: %w", err)
		}
		fmt.Printf("The database has schema %d, which is this version's.\n", version)
		return nil
	}
}

func moveCommand(flags *pflag.FlagSet, config *Config) func(context.Context) error {
	required(flags, &config.StateDir, "state", "the `folder` with the SQLite database; its daemon must be stopped")
	required(flags, &config.Database, "database", "the `URL` of a PostgreSQL database that is migrated and unused")
	flags.StringVar(&config.KeyFile, "key-file", config.KeyFile, keyFileUsage)
	return func(ctx context.Context) error {
		rows, records, err := Move(ctx, *config)
		if err == nil {
			fmt.Printf("Moved %d rows; the trail of %d records verifies. Start mosaicd with --database from now on.\n", rows, records)
		}
		return err
	}
}

// Move copies the SQLite database in config.StateDir into config.Database, whole, and checks
// the trail there. It then renames the old file, so that no daemon goes on with it by mistake.
func Move(ctx context.Context, config Config) (rows, records int64, _ error) {
	to := config.Database
	config.Database, config.Log = "", slog.New(slog.DiscardHandler)
	if state, _ := stateAt(config.StateDir); !exists(state.Database()) {
		return 0, 0, fmt.Errorf("there is no database at %s; check --state", state.Database())
	}
	d := newDaemon(config)
	defer d.Close()
	keys, err := d.openDatabase(ctx)
	if err != nil {
		return 0, 0, err
	}
	target, err := store.OpenPostgres(ctx, to, config.Log)
	if err != nil {
		return 0, 0, err
	}
	defer target.Close()
	if rows, err = d.db.Move(ctx, target); err != nil {
		return 0, 0, err
	}
	if records, err = verifyTrail(ctx, target, keys); err != nil {
		return rows, records, err
	}
	return rows, records, errors.Join(d.Close(), d.State.retire())
}
