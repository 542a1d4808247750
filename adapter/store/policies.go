package store

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/policy"
)

const policiesTable = "policies"

// Policies implements policies.Store.
type Policies struct {
	db       *DB
	current  atomic.Pointer[policy.Policy]
	applying sync.Mutex
}

// Policies loads the policy in force. Call it once.
func (db *DB) Policies(ctx context.Context) (*Policies, error) {
	p := &Policies{db: db}
	return p, db.mirror(ctx, policiesTable, func(ctx context.Context) error {
		latest, err := p.Revision(ctx, math.MaxInt32)
		if err == nil {
			p.current.Store(policy.New(latest.Document, latest.Revision.Revision))
		}
		return err
	})
}

// Current implements policies.Store.
func (p *Policies) Current() *policy.Policy { return p.current.Load() }

func (p *Policies) newest(ctx context.Context, upTo, limit int) ([]policies.Shown, error) {
	return query(ctx, p.db, func(rows *sql.Rows) (policies.Shown, error) {
		var (
			revision int
			text     []byte
			doc      policy.Document
			author   string
			at       time.Time
		)
		err := rows.Scan(&revision, &text, &author, micros{&at})
		if err == nil {
			// A key that this version does not know could be a restriction.
			err = json.Unmarshal(text, &doc, json.RejectUnknownMembers(true))
		}
		return policies.Describe(policy.New(doc, revision), author, at), err
	}, `SELECT revision, document, author, created_at FROM policies WHERE revision <= $1 ORDER BY revision DESC LIMIT $2`, upTo, limit)
}

// Revision implements policies.Store.
func (p *Policies) Revision(ctx context.Context, number int) (policies.Shown, error) {
	found, err := p.newest(ctx, number, 1)
	if len(found) == 0 {
		return policies.Describe(policy.New(policy.Document{SchemaVersion: policy.SchemaVersion}, 0), "", time.Time{}), err
	}
	return found[0], nil
}

// History implements policies.Store.
func (p *Policies) History(ctx context.Context, limit int) ([]policies.Revision, error) {
	found, err := p.newest(ctx, math.MaxInt32, limit)
	revisions := make([]policies.Revision, len(found))
	for i := range found {
		revisions[i] = found[i].Revision
	}
	return revisions, err
}

// Apply implements policies.Store.
func (p *Policies) Apply(ctx context.Context, doc policy.Document, author string, replaces int) (policies.Revision, error) {
	p.applying.Lock()
	defer p.applying.Unlock()
	current := p.Current()
	next, at := policy.New(doc, current.Revision+1), now()
	if next.Digest == current.Digest {
		shown, err := p.Revision(ctx, current.Revision)
		return shown.Revision, err
	}
	if current.Revision != replaces {
		return policies.Revision{}, policies.Conflict(replaces)
	}
	text, _ := json.Marshal(doc, json.Deterministic(true)) // plain data always marshals
	return policies.Describe(next, author, at).Revision, p.db.Write(ctx, func(tx *Tx) error {
		added, err := tx.Exec(`INSERT INTO policies (revision, document, author, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			next.Revision, string(text), author, at.UnixMicro())
		if err == nil && added == 0 {
			return policies.Conflict(replaces) // another replica was first
		}
		return cmp.Or(err, tx.changed(policiesTable, func() { p.current.Store(next) }))
	})
}
