package store

import (
	"context"
	"database/sql"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/operation"
)

const (
	selectEntries = `SELECT state, entry FROM operations WHERE `
	// unresolved is spelled as in the index that it is meant to use.
	unresolved = `state IN ('pending', 'uncertain')`
)

// Ledger implements operation.Ledger.
type Ledger struct {
	db *DB
	// holds has a channel for each held key, which is closed on release.
	holds sync.Map
}

type holdKey struct{ owner, key string }

// Ledger opens the ledger. Call it once.
func (db *DB) Ledger() *Ledger { return &Ledger{db: db} }

func scanEntry(rows *sql.Rows) (e operation.Entry, err error) {
	var state operation.State
	var entry []byte
	if err = rows.Scan(&state, &entry); err == nil {
		err = json.Unmarshal(entry, &e)
	}
	if e.Version > operation.FormatVersion {
		err = fmt.Errorf("a ledger entry has format %d, which needs a newer mosaicd", e.Version)
	}
	e.State = state
	return e, err
}

// Recover turns the writes that a crash left under way into uncertain ones, and returns
// them. Call it before any key is held.
func (l *Ledger) Recover(ctx context.Context) ([]operation.Entry, error) {
	entries, err := query(ctx, l.db, scanEntry, selectEntries+unresolved+` AND state = 'pending'`)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	return entries, l.db.Write(ctx, func(tx *Tx) error {
		_, err := tx.Exec(`UPDATE operations SET state = 'uncertain' WHERE ` + unresolved)
		return err
	})
}

// Hold implements operation.Ledger.
func (l *Ledger) Hold(ctx context.Context, owner, key string) (operation.Claim, error) {
	c := &claim{ledger: l, id: holdKey{owner, key}, released: make(chan struct{})}
	for {
		other, held := l.holds.LoadOrStore(c.id, c.released)
		if !held {
			break
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	entries, err := query(ctx, l.db, scanEntry, selectEntries+`owner = $1 AND key = $2`, owner, key)
	if err != nil {
		c.Release()
		return nil, err
	}
	if len(entries) > 0 {
		c.entry = entries[0]
	}
	return c, nil
}

// Unresolved implements operation.Ledger.
func (l *Ledger) Unresolved(ctx context.Context, owner, digest string) (string, error) {
	entries, err := query(ctx, l.db, scanEntry, selectEntries+unresolved+` AND owner = $1 AND digest = $2 ORDER BY created_at LIMIT 1`, owner, digest)
	if len(entries) == 0 {
		return "", err
	}
	return entries[0].Key, nil
}

// Twins implements operation.Ledger.
func (l *Ledger) Twins(ctx context.Context, digest string) ([]operation.Entry, error) {
	return query(ctx, l.db, scanEntry, selectEntries+`digest = $1 AND state <> 'alias' ORDER BY created_at`, digest)
}

// List implements operation.Ledger.
func (l *Ledger) List(ctx context.Context, owner string, unresolvedOnly bool, limit int) ([]operation.Entry, error) {
	states := `state <> 'alias'`
	if unresolvedOnly {
		states = unresolved
	}
	entries, err := query(ctx, l.db, scanEntry, selectEntries+states+` AND owner = $1 ORDER BY created_at DESC LIMIT $2`, owner, limit)
	for i, e := range entries {
		if _, held := l.holds.Load(holdKey{owner, e.Key}); e.State == operation.Pending && !held {
			entries[i].State = operation.Uncertain
		}
	}
	return entries, err
}

type claim struct {
	ledger   *Ledger
	id       holdKey
	released chan struct{}
	entry    operation.Entry
}

func (c *claim) Entry() operation.Entry { return c.entry }

func (c *claim) Save(ctx context.Context, e operation.Entry) error {
	entry, err := json.Marshal(e)
	if err != nil {
		return err
	}
	return c.ledger.db.writer.submit(ctx, job{atomic: true, run: func(tx *Tx) (err error) {
		if e.State == operation.Free {
			_, err = tx.Exec(`DELETE FROM operations WHERE owner = $1 AND key = $2`, e.Owner, e.Key)
			return err
		}
		_, err = tx.Exec(`INSERT INTO operations (owner, key, digest, state, created_at, entry) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (owner, key) DO UPDATE SET state = excluded.state, entry = excluded.entry`,
			e.Owner, e.Key, e.Digest, string(e.State), e.CreatedAt.UnixMicro(), string(entry))
		return err
	}})
}

func (c *claim) Release() {
	c.ledger.holds.Delete(c.id)
	close(c.released)
}
