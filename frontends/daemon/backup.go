package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/mosaicstack/mosaic/adapter/keyring"
	"github.com/mosaicstack/mosaic/adapter/store"
)

// Backup copies the database in stateDir, which a daemon may be using, to a new
// owner-only file. The master key is not in it.
func Backup(ctx context.Context, stateDir, to string) error {
	state, err := stateAt(stateDir)
	if err != nil {
		return err
	}
	return copyDatabase(ctx, state.Database(), to, func(string) error { return nil })
}

// copyDatabase makes to appear whole and checked, or not at all. It replaces nothing.
func copyDatabase(ctx context.Context, from, to string, check func(path string) error) error {
	switch {
	case !exists(from):
		return fmt.Errorf("there is no database at %s; check the path", from)
	case exists(to):
		return fmt.Errorf("%s exists already; move it away, or choose another place", to)
	}
	from, _ = filepath.Abs(from)
	dir, _ := filepath.Abs(filepath.Dir(to))
	draft, err := os.CreateTemp(dir, ".mosaicd-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if err = store.Backup(ctx, from, draft.Name()); err != nil {
		return fmt.Errorf("cannot copy the database %s: %w", from, err)
	}
	if err = errors.Join(check(draft.Name()), draft.Sync()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), to)
}

// Restore makes stateDir, which must hold no database, from a backup. It first checks
// that keyFile is the backup's key and that its trail verifies, and returns the trail's
// length. The key is copied into stateDir unless keepKeyOut is set.
func Restore(ctx context.Context, from, stateDir, keyFile string, keepKeyOut bool) (records int64, err error) {
	state, err := stateAt(stateDir)
	if err != nil {
		return 0, err
	}
	keys, err := keyring.Load(keyFile)
	if err != nil {
		return 0, err
	}
	lock, err := state.lock()
	if err != nil {
		return 0, err
	}
	defer lock.Close()
	if exists(state.Database() + "-wal") { // SQLite would apply it to the restored file
		return 0, fmt.Errorf("%s holds parts of a database; restore into an empty folder", state)
	}
	err = copyDatabase(ctx, from, state.Database(), func(draft string) error {
		if records, err = verify(ctx, draft, keys, keyFile); err != nil || keepKeyOut {
			return err
		}
		return state.adoptKey(keyFile, keys)
	})
	return records, err
}

func verify(ctx context.Context, path string, keys keyring.Keyring, keyFile string) (records int64, err error) {
	db, err := store.Open(ctx, path, slog.New(slog.DiscardHandler))
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := bindKey(ctx, db, keys, keyFile); err != nil {
		return 0, err
	}
	return verifyTrail(ctx, db, keys)
}

func (s State) adoptKey(keyFile string, keys keyring.Keyring) error {
	if exists(s.KeyFile()) {
		if present, _ := keyring.Load(s.KeyFile()); present.Fingerprint != keys.Fingerprint {
			return fmt.Errorf("%s is another key; move it away first", s.KeyFile())
		}
		return nil
	}
	key, err := os.ReadFile(keyFile)
	if err != nil {
		return err
	}
	return renameio.WriteFile(s.KeyFile(), key, 0o600)
}
