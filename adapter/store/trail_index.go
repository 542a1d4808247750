package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// terms is what a record is searched by.
type terms struct {
	seq, at                                int64
	actor, capability, status, correlation string
}

// sampleOf reads only what it needs of a record. One that cannot be read gets empty
// terms, and is left for Verify to report.
func sampleOf(r row) sample {
	var record struct {
		Time          time.Time    `json:"time"`
		Actor         policy.Actor `json:"actor"`
		CapabilityID  string       `json:"capabilityId"`
		Status        string       `json:"status"`
		CorrelationID string       `json:"correlationId"`
		DurationUs    int64        `json:"durationUs"`
	}
	_ = json.Unmarshal(r.record, &record)
	return sample{terms{r.Seq, record.Time.UnixMicro(), record.Actor.String(), record.CapabilityID, record.Status, record.CorrelationID}, record.DurationUs}
}

// Index brings the search index up to date. A search does so itself; calling this now
// and then keeps that quick.
func (t *Trail) Index(ctx context.Context) error {
	t.indexing.Lock()
	defer t.indexing.Unlock()
	head, _, err := t.Head(ctx)
	if err != nil || head.Seq == t.indexed {
		return err
	}
	indexed, err := query(ctx, t.db, scanValue[int64], selectIndexed) // another replica may be ahead
	if err != nil {
		return err
	}
	t.indexed = indexed[0]
	for rows, err := range t.chunks(ctx, t.indexed, head.Seq) {
		if err != nil {
			return err
		}
		batch, samples := make([][]any, len(rows)), make([]sample, len(rows))
		for i, r := range rows {
			x := sampleOf(r)
			samples[i], batch[i] = x, []any{x.seq, x.at, x.actor, x.capability, x.status, x.correlation}
		}
		err := t.db.Write(context.WithoutCancel(ctx), func(tx *Tx) error {
			if err := tally(tx, samples); err != nil {
				return err
			}
			return tx.insert(`INSERT INTO trail_index (seq, at, actor, capability, status, correlation) VALUES %s ON CONFLICT DO NOTHING`, batch)
		})
		if err != nil {
			return err
		}
		t.indexed = rows[len(rows)-1].Seq
	}
	return nil
}

func (t *Trail) checkIndex(ctx context.Context, rows []row) error {
	stored, err := query(ctx, t.db, func(rows *sql.Rows) (x terms, err error) {
		err = rows.Scan(&x.seq, &x.at, &x.actor, &x.capability, &x.status, &x.correlation)
		return x, err
	}, `SELECT seq, at, actor, capability, status, correlation FROM trail_index WHERE seq BETWEEN $1 AND $2 ORDER BY seq`, rows[0].Seq, rows[len(rows)-1].Seq)
	for i := 0; i < len(rows) && err == nil; i++ {
		if i >= len(stored) || stored[i] != sampleOf(rows[i]).terms {
			err = audit.Broken(rows[i].Seq, "its entry in the search index was changed")
		}
	}
	return err
}

// Search implements audit.Archive.
func (t *Trail) Search(ctx context.Context, f audit.Filter, upTo int64, limit int) ([]audit.Event, error) {
	if err := t.Index(ctx); err != nil {
		return nil, err
	}
	s := conditions(f, capability.Current(ctx).Actor)
	statement := `SELECT t.seq, t.hash, t.record FROM trail_index i JOIN trail t ON t.seq = i.seq` + s.where(`i.seq + 0 <= `+s.bind(upTo)) +
		` ORDER BY i.at DESC, i.seq DESC LIMIT ` + s.bind(limit)
	return query(ctx, t.db, bounded(func(rows *sql.Rows) (audit.Event, error) {
		r, err := scanRow(rows)
		if err != nil {
			return audit.Event{}, err
		}
		return r.event()
	}), statement, s.args...)
}

// conditions returns f as SQL. The most selective column comes first.
func conditions(f audit.Filter, caller policy.Actor) (s selection) {
	s.match("i.correlation", f.Correlation)
	s.match("i.actor", f.Actor())
	s.match("i.capability", f.Capability)
	if f.Status != "" {
		s.and(`i.status = ` + s.bind(string(f.Status)))
	}
	if f.Status != "" && f.Status != envelope.Succeeded && f.Correlation == "" {
		s.and(`i.status NOT IN ('', 'succeeded')`) // as in the partial indexes
	}
	if f.ExceptOwn != "" {
		s.and(`NOT (i.correlation || '' = ` + s.bind(f.ExceptOwn) + ` AND i.actor || '' = ` + s.bind(caller.String()) + `)`)
	}
	if !f.Since.IsZero() {
		s.and(`i.at >= ` + s.bind(f.Since.UnixMicro()))
	}
	if !f.Until.IsZero() {
		s.and(`i.at < ` + s.bind(f.Until.UnixMicro()))
	}
	return s
}
