package store

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
)

const (
	selectEntries = `SELECT state, entry FROM operations WHERE `
	// unresolved is spelled as in the index that it is meant to use.
	unresolved = `state IN ('pending', 'uncertain')`
)

// Ledger implements operation.Ledger.
type Ledger struct {
	db    *DB
	holds holds
	// owed has a *debt for each held name whose outcome could not be written.
	owed sync.Map
}

// debt is how a write ended while the database was full or away. Its caller may have been
// told, so it must not turn uncertain.
type debt struct {
	claim   claim
	outcome operation.Entry
}

// repay stores what is owed under a name that the caller holds.
func (l *Ledger) repay(ctx context.Context, name string) error {
	owed, ok := l.owed.Load(name)
	if !ok {
		return nil
	}
	d := owed.(*debt)
	if err := d.claim.save(ctx, d.outcome); err != nil && envelope.CodeOf(err) != codeTakenOver {
		return err
	}
	l.owed.Delete(name)
	return nil
}

// Ledger opens the ledger. Call it once.
func (db *DB) Ledger() *Ledger { return &Ledger{db: db, holds: holds{cluster: db.cluster}} }

func holdName(owner, key string) string { return strconv.Quote(owner) + key }

// scanClaim returns an entry with the text that it was stored as.
func scanClaim(rows *sql.Rows) (c claim, err error) {
	var state operation.State
	if err = rows.Scan(&state, &c.stored); err == nil {
		err = json.Unmarshal([]byte(c.stored), &c.entry)
	}
	if c.entry.Version > operation.FormatVersion {
		err = fmt.Errorf("a ledger entry has format %d, which needs a newer mosaicd", c.entry.Version)
	}
	c.entry.State = state
	return c, err
}

func scanEntry(rows *sql.Rows) (operation.Entry, error) {
	c, err := scanClaim(rows)
	return c.entry, err
}

// Recover turns the writes whose process died into uncertain ones, and returns them.
func (l *Ledger) Recover(ctx context.Context) (orphans []operation.Entry, _ error) {
	entries, err := query(ctx, l.db, scanEntry, selectEntries+unresolved+` AND state = 'pending'`)
	for _, e := range entries {
		release, _, _ := l.holds.try(ctx, holdName(e.Owner, e.Key))
		if release == nil {
			continue
		}
		var changed bool
		err := l.repay(ctx, holdName(e.Owner, e.Key))
		if err == nil {
			changed, err = l.db.exec(ctx, `UPDATE operations SET state = 'uncertain' WHERE owner = $1 AND key = $2 AND state = 'pending'`, e.Owner, e.Key)
		}
		if release(); err != nil {
			return orphans, err
		}
		if changed {
			orphans = append(orphans, e)
		}
	}
	return orphans, err
}

// Hold implements operation.Ledger.
func (l *Ledger) Hold(ctx context.Context, owner, key string) (operation.Claim, error) {
	release, err := l.holds.take(ctx, holdName(owner, key))
	if err != nil {
		return nil, err
	}
	var found []claim
	if err = l.repay(ctx, holdName(owner, key)); err == nil {
		found, err = query(ctx, l.db, scanClaim, selectEntries+`owner = $1 AND key = $2`, owner, key)
	}
	if err != nil {
		release()
		return nil, err
	}
	c := append(found, claim{})[0]
	c.Ledger, c.release = l, release
	return &c, nil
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
	entries, err := query(ctx, l.db, bounded(scanEntry), selectEntries+states+` AND owner = $1 ORDER BY created_at DESC LIMIT $2`, owner, limit)
	for i, e := range entries {
		if e.State != operation.Pending {
			continue
		}
		if release, _, _ := l.holds.try(ctx, holdName(owner, e.Key)); release != nil {
			entries[i].State = operation.Uncertain
			release()
		}
	}
	return entries, err
}

// Uncertain returns up to limit of everyone's uncertain entries, newest first.
func (l *Ledger) Uncertain(ctx context.Context, limit int) ([]operation.Entry, error) {
	return query(ctx, l.db, bounded(scanEntry), selectEntries+unresolved+` AND state = 'uncertain' ORDER BY created_at DESC LIMIT $1`, limit)
}

type claim struct {
	*Ledger
	release func()
	entry   operation.Entry
	// stored is the entry's text as last confirmed, and sent the last that was tried.
	stored, sent string
	// sending says that this claim has stored a pending entry.
	sending bool
}

const codeTakenOver = "operation.in_progress"

func (c *claim) Entry() operation.Entry { return c.entry }

func (*claim) Expect(string) {}

func (c *claim) Save(ctx context.Context, e operation.Entry) error {
	err := c.save(ctx, e)
	if e.State == operation.Pending {
		c.sending = c.sending || err == nil
	} else if err != nil && c.sending {
		c.owed.Store(holdName(e.Owner, e.Key), &debt{*c, e})
	}
	return err
}

// save replaces only what this claim has seen or written. A hold is lost when PostgreSQL
// restarts, and then this alone keeps two replicas from both sending.
func (c *claim) save(ctx context.Context, e operation.Entry) error {
	entry, err := json.Marshal(e)
	if err != nil {
		return err
	}
	stored, sent, text := c.stored, c.sent, string(entry)
	c.sent = text
	saved := new(int64)
	err = c.db.writer.submit(ctx, job{atomic: true, run: func(tx *Tx) (err error) {
		if e.State == operation.Free {
			_, err = tx.Exec(`DELETE FROM operations WHERE owner = $1 AND key = $2 AND entry IN ($3, $4)`, e.Owner, e.Key, stored, sent)
			return err
		}
		*saved, err = tx.Exec(`INSERT INTO operations (owner, key, digest, state, created_at, entry) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (owner, key) DO UPDATE SET state = excluded.state, entry = excluded.entry WHERE operations.entry IN ($7, $8)`,
			e.Owner, e.Key, e.Digest, string(e.State), e.CreatedAt.UnixMicro(), text, stored, sent)
		return err
	}})
	if err == nil && *saved == 0 && e.State != operation.Free {
		return envelope.Uncertain.New(codeTakenOver, "another replica has taken over this key; run `mosaic operation reconcile %s`", e.Key)
	}
	if err == nil {
		c.stored = text
	}
	return err
}

func (c *claim) Release() { c.release() }
