package store

import (
	"context"
	"database/sql"
	"fmt"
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
	where, args := conditions(f, capability.Current(ctx).Actor, []any{limit, upTo})
	return query(ctx, t.db, bounded(func(rows *sql.Rows) (audit.Event, error) {
		r, err := scanRow(rows)
		if err != nil {
			return audit.Event{}, err
		}
		return r.event()
	}), `SELECT t.seq, t.hash, t.record FROM trail_index i JOIN trail t ON t.seq = i.seq WHERE i.seq + 0 <= $2`+where+` ORDER BY i.at DESC, i.seq DESC LIMIT $1`, args...)
}

// conditions returns f as SQL, with its values added to args. Only the most selective
// column stands bare: an expression around the others keeps the planner off their indexes.
func conditions(f audit.Filter, caller policy.Actor, args []any) (where string, _ []any) {
	and := func(test string, value any) {
		args = append(args, value)
		where += fmt.Sprintf(" AND i.%s $%d", test, len(args))
	}
	hide := ""
	for _, c := range [][2]string{{"correlation", f.Correlation}, {"actor", f.Actor()}, {"capability", f.Capability}} {
		if c[1] != "" {
			and(c[0]+hide+" =", c[1])
			hide = " || ''"
		}
	}
	if f.Status != "" {
		and("status =", string(f.Status))
	}
	if f.Status != "" && f.Status != envelope.Succeeded && f.Correlation == "" {
		where += ` AND i.status NOT IN ('', 'succeeded')` // as in the partial indexes
	}
	if f.ExceptOwn != "" {
		args = append(args, f.ExceptOwn, caller.String())
		where += fmt.Sprintf(" AND NOT (i.correlation || '' = $%d AND i.actor || '' = $%d)", len(args)-1, len(args))
	}
	if !f.Since.IsZero() {
		and("at >=", f.Since.UnixMicro())
	}
	if !f.Until.IsZero() {
		and("at <", f.Until.UnixMicro())
	}
	return where, args
}
