package store

import (
	"context"
	"database/sql"
	"errors"
	"iter"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
)

// chunk is how many records are read, or indexed, at a time.
const chunk = 1000

// Trail implements audit.Trail and audit.Archive.
type Trail struct {
	db  *DB
	key []byte
	// tip is the last link written, committed or not. Only the writer touches it.
	tip audit.Link

	mu    sync.Mutex
	head  audit.Link // the last link committed
	grown chan struct{}

	indexing sync.Mutex
	indexed  int64
}

// Trail opens the trail under its key. Call it once.
func (db *DB) Trail(ctx context.Context, key []byte) (*Trail, error) {
	t := &Trail{db: db, key: key}
	err := db.Write(ctx, func(tx *Tx) error {
		err := tx.Scan(`SELECT seq, hash FROM trail ORDER BY seq DESC LIMIT 1`, nil, &t.tip.Seq, &t.tip.Hash)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		// An index that reaches past the trail is what is left of a tail that was cut off.
		return tx.Scan(`SELECT coalesce(max(seq), 0) FROM trail_index`, nil, &t.indexed)
	})
	t.tip.Seq = max(t.tip.Seq, t.indexed)
	t.head = t.tip
	return t, err
}

// Append implements audit.Trail.
func (t *Trail) Append(ctx context.Context, r audit.Record) (string, error) {
	record, err := json.Marshal(r, capability.OutputOptions)
	if err != nil {
		return "", err
	}
	link := new(audit.Link)
	err = t.db.writer.submit(ctx, job{atomic: true, run: func(tx *Tx) error {
		if t.tip == t.head { // the group's first record; the writer alone changes head
			tx.undo, tx.done = append(tx.undo, func() { t.tip = t.head }), append(tx.done, t.advance)
		}
		t.tip = t.tip.Next(t.key, record)
		*link = t.tip
		_, err := tx.Exec(`INSERT INTO trail (seq, hash, record) VALUES ($1, $2, $3)`, link.Seq, link.Hash, string(record))
		return err
	}})
	if err != nil {
		return "", err
	}
	return link.EventID(), nil
}

func (t *Trail) advance() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.head = t.tip; t.grown != nil {
		close(t.grown)
		t.grown = nil
	}
}

// Head implements audit.Archive.
func (t *Trail) Head() (audit.Link, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.grown == nil {
		t.grown = make(chan struct{})
	}
	return t.head, t.grown
}

// row is a record as it is stored.
type row struct {
	audit.Link
	record []byte
}

func scanRow(rows *sql.Rows) (r row, err error) {
	err = rows.Scan(&r.Seq, &r.Hash, &r.record)
	return r, err
}

func (r row) event() (audit.Event, error) {
	e := audit.Event{ID: r.EventID(), Seq: r.Seq, Hash: r.Hash}
	if json.Unmarshal(r.record, &e.Record) != nil {
		return e, audit.Broken(r.Seq, "the record cannot be read")
	}
	return e, nil
}

// chunks yields the rows after one position and up to another. No read stays open in
// between, so that a slow reader holds up no checkpoint.
func (t *Trail) chunks(ctx context.Context, after, upTo int64) iter.Seq2[[]row, error] {
	return func(yield func([]row, error) bool) {
		for after < upTo {
			rows, err := query(ctx, t.db, scanRow, `SELECT seq, hash, record FROM trail WHERE seq > $1 AND seq <= $2 ORDER BY seq LIMIT $3`, after, upTo, chunk)
			if len(rows) == 0 && err == nil || !yield(rows, err) || err != nil {
				return
			}
			after = rows[len(rows)-1].Seq
		}
	}
}

// Events implements audit.Archive.
func (t *Trail) Events(ctx context.Context, after, upTo int64) iter.Seq2[audit.Event, error] {
	return func(yield func(audit.Event, error) bool) {
		for rows, err := range t.chunks(ctx, after, upTo) {
			if err != nil {
				yield(audit.Event{}, err)
			}
			for _, r := range rows {
				if !yield(r.event()) {
					return
				}
			}
		}
	}
}

// Verify implements audit.Archive. It checks the index too, since a changed one would
// hide records from a search.
func (t *Trail) Verify(ctx context.Context) (last audit.Link, _ error) {
	head, _ := t.Head()
	if err := t.Index(ctx); err != nil {
		return last, err
	}
	for rows, err := range t.chunks(ctx, 0, head.Seq) {
		if err != nil {
			return last, err
		}
		for _, r := range rows {
			if r.Seq != last.Seq+1 {
				return last, audit.Broken(last.Seq+1, "the record was removed")
			}
			if last = last.Next(t.key, r.record); last != r.Link {
				return last, audit.Broken(r.Seq, "the record was edited or moved")
			}
		}
		if err := t.checkIndex(ctx, rows); err != nil {
			return last, err
		}
		capability.Current(ctx).Progress("verified %d of %d records", last.Seq, head.Seq)
	}
	if last != head {
		return last, audit.Broken(last.Seq+1, "the records from here on were removed")
	}
	return last, nil
}
