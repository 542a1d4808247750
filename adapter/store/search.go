package store

import (
	"context"
	"database/sql"
	"fmt"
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
	from, order, tests, args := s.table+" t", "t.seq", []string{"TRUE"}, []any{s.limit}
	and := func(test, value string) {
		args = append(args, value)
		tests = append(tests, fmt.Sprintf(test, len(args)))
	}
	for _, pair := range s.equal {
		if pair[1] != "" {
			and("t."+pair[0]+" = $%d", pair[1])
		}
	}
	switch {
	case len(s.words.List) == 0:
	case db.Shared():
		and("words @@ to_tsquery('mosaic', folded($%d))", "'"+strings.Join(s.words.List, map[bool]string{true: "' | '", false: "' & '"}[s.words.Any])+"'")
	default:
		from, order = s.table+"_words w CROSS JOIN "+from+" ON t.seq = w.rowid", "w.rowid"
		and("w.content MATCH $%d", `"`+strings.Join(s.words.List, map[bool]string{true: `" OR "`, false: `" AND "`}[s.words.Any])+`"`)
	}
	return query(ctx, db, bounded(scan), "SELECT "+s.columns+" FROM "+from+" WHERE "+strings.Join(tests, " AND ")+" ORDER BY "+order+" DESC LIMIT $1", args...)
}
