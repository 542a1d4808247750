package store

import (
	"cmp"
	"database/sql"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// recordVersion is the version of a stored project, mission, task or event.
const recordVersion = 1

const selectRecords = `SELECT ordinal, version, record FROM `

// table implements brain.Table.
type table[T any] struct {
	book *book
	name string
	// within names the columns that hold an id whose share opens a row.
	within []string
	put    func(T) error
}

func scanRecord[T any](rows *sql.Rows) (record T, err error) {
	var ordinal, version int64
	var text sql.RawBytes
	if err := rows.Scan(&ordinal, &version, &text); err != nil {
		return record, err
	}
	if version > recordVersion {
		return record, fmt.Errorf("a record has format %d, which needs a newer mosaicd", version)
	}
	err = json.Unmarshal(text, &record)
	return record, err
}

func (t table[T]) Get(id string) (record T, err error) {
	found, err := readBook(t.book, scanRecord[T], selectRecords+t.name+` WHERE id = $1`, id)
	if len(found) == 0 {
		return record, cmp.Or(err, brain.ErrMissing)
	}
	return found[0], err
}

func (t table[T]) Put(record T) error { return t.put(record) }

func (t table[T]) Delete(id string) error {
	return cmp.Or(t.book.exec(`DELETE FROM `+t.name+` WHERE id = $1`, id), t.book.Share(id, nil), t.book.Link(id, nil))
}

func (t table[T]) List(f brain.Filter) ([]T, error) {
	statement, args := t.selection(f)
	scan := scanRecord[T]
	switch {
	case f.Brief:
		scan = scanBriefly[T]()
	case !f.Whole:
		scan = bounded(scan)
	}
	return readBook(t.book, scan, statement, args...)
}

// scanBriefly drops the texts of each task, so that only what a list shows counts against its limits.
func scanBriefly[T any]() func(*sql.Rows) (T, error) {
	var items, bytes int
	return func(rows *sql.Rows) (T, error) {
		record, err := scanRecord[T](rows)
		if t, ok := any(&record).(*brain.Task); ok {
			t.Description, t.Command, t.QualityGates, t.Metadata, t.Result = "", "", nil, nil, nil
			bytes += len(t.Title) + len(t.Reason) + len(t.ID)*(1+len(t.DependsOn))
		}
		items++
		return record, cmp.Or(err, capability.CheckList(items, bytes))
	}
}

func (t table[T]) selection(f brain.Filter) (string, []any) {
	var s selection
	s.match("id", f.ID)
	s.match("queue", f.Queue)
	s.match("mission", f.Mission)
	s.match("project", f.Project)
	narrow := len(s.terms) > 0 || f.Status != "" && f.Status != macp.Pending && f.Status != macp.Completed
	switch {
	case f.Status != "" && f.ID+f.Queue == "" && f.Mission+f.Project != "": // the status is in their index
		s.and(`status = ` + s.bind(string(f.Status)))
	case narrow || f.Audience == "":
		s.match("status", string(f.Status))
	case f.Status != "": // most tasks have it, so the audience is narrower
		s.and(`status || '' = ` + s.bind(string(f.Status)))
	}
	if f.After > 0 {
		s.and(`ordinal > ` + s.bind(f.After))
	}
	order := ` DESC LIMIT `
	if f.OldestFirst {
		order = ` LIMIT `
	}
	if f.Limit == 1 { // SQLite plans a statement anew for each bound limit
		order += "1"
	} else {
		order += s.bind(int64(f.Limit))
	}
	from, inOrder := selectRecords+t.name, ` ORDER BY ordinal`+order
	if f.Audience == "" {
		return from + s.where() + inOrder, s.args
	}
	audience, actor := s.bind(f.Audience), s.bind(f.Actor)
	if narrow {
		return from + s.where(`(audience || '' = `+audience+` OR `+t.shared(actor, ` || ''`)+`)`) + inOrder, s.args
	}
	return selectRecords + `(SELECT * FROM (` + from + s.where(`audience = `+audience) + inOrder + `) AS own UNION ALL SELECT * FROM (` +
		from + s.where(`audience <> `+audience, `(`+t.shared(actor, "")+`)`) + ` ORDER BY ordinal + 0` + order + `) AS guest) AS seen` + inOrder, s.args
}

// shared is the term for the rows that are shared with an actor.
func (t table[T]) shared(actor, suffix string) string {
	var terms []string
	for _, column := range t.within {
		terms = append(terms, column+suffix+` IN (SELECT shares.id FROM shares WHERE actor = `+actor+`)`)
	}
	return strings.Join(terms, ` OR `)
}
