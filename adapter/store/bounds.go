package store

import (
	"database/sql"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
)

// scale weighs each column that is scanned into it.
type scale struct {
	bytes   int
	columns []any
}

func (s *scale) Scan(value any) error {
	switch v := value.(type) {
	case []byte:
		s.bytes += len(v)
	case string:
		s.bytes += len(v)
	}
	return nil
}

// add weighs the current row, which can be scanned again afterwards.
func (s *scale) add(rows *sql.Rows) error {
	if s.columns == nil {
		names, err := rows.Columns()
		if err != nil {
			return err
		}
		s.columns = slices.Repeat([]any{s}, len(names))
	}
	return rows.Scan(s.columns...)
}

// bounded wraps the scan of one query whose length a caller chooses, so that it stops at
// the limits of a list.
func bounded[T any](scan func(*sql.Rows) (T, error)) func(*sql.Rows) (T, error) {
	var weight scale
	var items int
	return func(rows *sql.Rows) (none T, err error) {
		if err = weight.add(rows); err == nil {
			items++
			err = capability.CheckList(items, weight.bytes)
		}
		if err != nil {
			return none, err
		}
		return scan(rows)
	}
}
