package store

import (
	"slices"
	"strconv"
	"strings"
)

// selection builds a statement's conditions. Values are bound, so its text holds only this package's constants.
type selection struct {
	args  []any
	terms []string
}

func (s *selection) bind(value any) string {
	s.args = append(s.args, value)
	return "$" + strconv.Itoa(len(s.args))
}

func (s *selection) and(term string) { s.terms = append(s.terms, term) }

// match adds a term. Only the first may use an index: without statistics SQLite cannot tell
// which is the narrowest, and the caller can.
func (s *selection) match(column, value string) {
	if len(s.terms) > 0 {
		column += ` || ''`
	}
	if value != "" {
		s.and(column + ` = ` + s.bind(value))
	}
}

func (s *selection) where(more ...string) string {
	return ` WHERE ` + strings.Join(slices.Concat([]string{"TRUE"}, s.terms, more), ` AND `)
}
