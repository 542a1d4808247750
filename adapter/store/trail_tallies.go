package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// tallyVersion is the version of a stored audit.Tally.
const tallyVersion = 1

const selectTallies = `SELECT at, version, tally FROM trail_tallies WHERE span = $1 AND at `

// sample is a record as it is indexed and counted.
type sample struct {
	terms
	durationUs int64
}

type storedTally struct {
	at time.Time
	audit.Tally
}

func scanTally(rows *sql.Rows) (t storedTally, err error) {
	var version int
	var text sql.RawBytes
	if err := rows.Scan(micros{&t.at}, &version, &text); err != nil {
		return t, err
	}
	if version > tallyVersion {
		return t, fmt.Errorf("a tally has format %d, which needs a newer mosaicd", version)
	}
	err = json.Unmarshal(text, &t.Tally)
	return t, err
}

// tally counts the seats' calls among samples that are about to be indexed. Those that
// another replica has indexed, it has counted too.
func tally(tx *Tx, samples []sample) error {
	var indexed int64
	if err := tx.Scan(selectIndexed, nil, &indexed); err != nil {
		return err
	}
	minutes := map[int64]audit.Tally{}
	for _, s := range samples {
		if s.seq > indexed && s.status != "" && strings.HasPrefix(s.actor, string(policy.Seat)+":") {
			at := s.at - s.at%time.Minute.Microseconds()
			minute := minutes[at]
			minute.Count(envelope.Status(s.status), s.durationUs)
			minutes[at] = minute
		}
	}
	for at, minute := range minutes {
		for _, span := range []time.Duration{time.Minute, time.Hour} {
			if err := addTally(tx, span, at-at%span.Microseconds(), minute); err != nil {
				return err
			}
		}
	}
	return nil
}

func addTally(tx *Tx, span time.Duration, at int64, more audit.Tally) error {
	seconds := int64(span.Seconds())
	stored, err := Rows(tx, scanTally, selectTallies+`= $2`, seconds, at)
	if err == nil && len(stored) == 0 && span == time.Hour { // once an hour, drop the minutes that nobody asks for
		_, err = tx.Exec(`DELETE FROM trail_tallies WHERE span = 60 AND at < $1`, at-2*time.Hour.Microseconds())
	}
	if err != nil {
		return err
	}
	sum := append(stored, storedTally{})[0].Tally
	sum.Add(more)
	text, _ := json.Marshal(sum) // plain data always marshals
	_, err = tx.Exec(`INSERT INTO trail_tallies (span, at, version, tally) VALUES ($1, $2, $3, $4)
		ON CONFLICT (span, at) DO UPDATE SET version = excluded.version, tally = excluded.tally`, seconds, at, tallyVersion, string(text))
	return err
}

// Tallies implements audit.Tallies.
func (t *Trail) Tallies(ctx context.Context, span time.Duration, since time.Time) (map[time.Time]audit.Tally, error) {
	if err := t.Index(ctx); err != nil {
		return nil, err
	}
	stored, err := query(ctx, t.db, scanTally, selectTallies+`>= $2`, int64(span.Seconds()), since.UnixMicro())
	tallies := make(map[time.Time]audit.Tally, len(stored))
	for _, s := range stored {
		tallies[s.at] = s.Tally
	}
	return tallies, err
}
