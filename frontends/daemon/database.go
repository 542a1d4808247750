package daemon

import (
	"context"
	"errors"
	"fmt"

	"github.com/mosaicstack/mosaic/adapter/keyring"
	"github.com/mosaicstack/mosaic/adapter/store"
)

// openDatabase locks the folder, and opens the database under its key.
func (d *Daemon) openDatabase(ctx context.Context) (keys keyring.Keyring, err error) {
	if d.State, err = stateAt(d.config.StateDir); err != nil {
		return keys, err
	}
	lock, err := d.State.lock()
	if err != nil {
		return keys, err
	}
	d.onClose(lock.Close)
	switch {
	case d.config.Database != "" && exists(d.State.Database()):
		err = fmt.Errorf("%s holds an SQLite database, which --database would leave behind; bring it along with `mosaicd move`, or choose another folder", d.State)
	case d.config.Database != "":
		d.db, err = store.OpenPostgres(ctx, d.config.Database, d.log)
	case exists(d.State.retired()) && !exists(d.State.Database()):
		err = fmt.Errorf("the database in %s was moved to PostgreSQL; start with --database", d.State)
	default:
		d.db, err = store.Open(ctx, d.State.Database(), d.log)
	}
	if err != nil {
		return keys, err
	}
	d.onClose(d.db.Close)
	used, err := d.db.HasKey(ctx)
	if err != nil {
		return keys, err
	}
	keys, keyFile, err := d.State.keys(d.config.KeyFile, d.config.Host, used)
	if err != nil {
		return keys, err
	}
	return keys, bindKey(ctx, d.db, keys, keyFile)
}

func bindKey(ctx context.Context, db *store.DB, keys keyring.Keyring, keyFile string) error {
	err := db.BindKey(ctx, keys.Fingerprint)
	if errors.Is(err, store.ErrWrongKey) {
		err = fmt.Errorf("%w than the one in %s; pass the right one with --key-file", err, keyFile)
	}
	return err
}

// openStore opens the database, and each of its parts.
func (d *Daemon) openStore(ctx context.Context) (keyring.Keyring, error) {
	keys, err := d.openDatabase(ctx)
	if err != nil {
		return keys, err
	}
	var errs [5]error
	d.ledger, d.approvals = d.db.Ledger(), d.db.Approvals(keys.Secrets)
	d.trail, errs[0] = d.db.Trail(ctx, keys.Trail)
	d.seats, errs[1] = d.db.Seats(ctx, d.State.SeatSocket)
	d.secrets, errs[2] = d.db.Secrets(ctx, keys.Secrets)
	d.policies, errs[3] = d.db.Policies(ctx)
	d.accounts, errs[4] = d.db.Accounts(ctx)
	return keys, errors.Join(errs[:]...)
}

func verifyTrail(ctx context.Context, db *store.DB, keys keyring.Keyring) (records int64, _ error) {
	trail, err := db.Trail(ctx, keys.Trail)
	if err != nil {
		return 0, err
	}
	last, err := trail.Verify(ctx)
	return last.Seq, err
}
