package store

import (
	"context"
	"database/sql"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
)

// search asks for the newest rows of a table that has seq and searchable content.
type search struct {
	table, columns string
	// equal holds pairs of a column and its value. An empty value selects all.
	equal [][2]string
	words capability.Words
	limit int
}

// find runs a search. Only the matching of words is each engine's own.
func find[T any](ctx context.Context, db *DB, scan func(*sql.Rows) (T, error), s search) ([]T, error) {
	var q selection
	from, order := s.table+" t", "t.seq"
	for _, pair := range s.equal {
		if pair[1] != "" {
			q.and("t." + pair[0] + " = " + q.bind(pair[1]))
		}
	}
	switch {
	case len(s.words.List) == 0:
	case db.Shared():
		words := "'" + strings.Join(s.words.List, map[bool]string{true: "' | '", false: "' & '"}[s.words.Any]) + "'"
		q.and("words @@ to_tsquery('mosaic', folded(" + q.bind(words) + "))")
	default:
		from, order = s.table+"_words w CROSS JOIN "+from+" ON t.seq = w.rowid", "w.rowid"
		q.and("w.content MATCH " + q.bind(`"`+strings.Join(s.words.List, map[bool]string{true: `" OR "`, false: `" AND "`}[s.words.Any])+`"`))
	}
	statement := "SELECT " + s.columns + " FROM " + from + q.where() + " ORDER BY " + order + " DESC LIMIT " + q.bind(s.limit)
	return query(ctx, db, bounded(scan), statement, q.args...)
}
