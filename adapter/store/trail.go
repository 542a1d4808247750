package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
)

// chunk is how many records are read, or indexed, at a time.
const chunk = 1000

const (
	selectHead    = `SELECT seq, hash FROM trail ORDER BY seq DESC LIMIT 1`
	selectIndexed = `SELECT coalesce(max(seq), 0) FROM trail_index`
	trailTopic    = "trail"
)

// Trail implements audit.Trail and audit.Archive.
type Trail struct {
	db  *DB
	key []byte
	// Only the writer touches these: the group that it is in, that group's records, and
	// the last of their links.
	group   int64
	pending [][]any
	tip     audit.Link

	// head is the last link known to be committed.
	head atomic.Pointer[audit.Link]

	indexing sync.Mutex
	indexed  int64
}

// Trail opens the trail under its key. Call it once.
func (db *DB) Trail(ctx context.Context, key []byte) (*Trail, error) {
	t := &Trail{db: db, key: key}
	var head audit.Link
	t.head.Store(&head)
	return t, db.Write(ctx, func(tx *Tx) error {
		err := tx.Scan(selectHead, nil, &head.Seq, &head.Hash)
		if err == nil || errors.Is(err, sql.ErrNoRows) {
			err = tx.Scan(selectIndexed, nil, &t.indexed)
		}
		// An index that reaches past the trail is what is left of a tail that was cut off.
		head.Seq = max(head.Seq, t.indexed)
		return err
	})
}

// Append implements audit.Trail.
func (t *Trail) Append(ctx context.Context, r audit.Record) (string, error) {
	record, err := json.Marshal(r, capability.OutputOptions)
	if err != nil {
		return "", err
	}
	link := new(audit.Link)
	err = t.db.writer.submit(ctx, job{atomic: true, run: func(tx *Tx) error {
		if t.group != tx.group {
			if err := t.join(tx); err != nil {
				return err
			}
		}
		t.tip = t.tip.Next(t.key, record)
		*link, t.pending = t.tip, append(t.pending, []any{t.tip.Seq, t.tip.Hash, string(record)})
		return nil
	}})
	if err != nil {
		return "", err
	}
	return link.EventID(), nil
}

// join starts a group's records where the committed trail ends.
func (t *Trail) join(tx *Tx) error {
	t.group, t.pending = tx.group, nil
	tx.last = append(tx.last, func() error { return tx.insert(`INSERT INTO trail (seq, hash, record) VALUES %s`, t.pending) })
	tx.OnCommit(func() { t.advance(t.tip) })
	var err error
	if t.db.Shared() {
		err = t.catchUp(Rows(tx, scanLink, selectHead))
	}
	t.tip = *t.head.Load()
	return err
}

// catchUp takes note of the last record, which another replica may have written.
func (t *Trail) catchUp(last []audit.Link, err error) error {
	for _, link := range last {
		t.advance(link)
	}
	return err
}

// advance never goes back, so that records which were cut off leave a gap.
func (t *Trail) advance(to audit.Link) {
	for head := t.head.Load(); head.Seq < to.Seq; head = t.head.Load() {
		if t.head.CompareAndSwap(head, &to) {
			t.db.wake(trailTopic)
		}
	}
}

// Head implements audit.Archive. Another replica's record closes the channel only when
// this one next looks, as Index does.
func (t *Trail) Head(ctx context.Context) (audit.Link, <-chan struct{}, error) {
	var err error
	if t.db.Shared() {
		err = t.catchUp(query(ctx, t.db, scanLink, selectHead))
	}
	grown := t.db.Watch(trailTopic)
	return *t.head.Load(), grown, err
}

func scanLink(rows *sql.Rows) (l audit.Link, err error) {
	err = rows.Scan(&l.Seq, &l.Hash)
	return l, err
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
	head, _, err := t.Head(ctx)
	if err = cmp.Or(err, t.Index(ctx)); err != nil {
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
