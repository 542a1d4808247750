package store

import (
	"sync"
	"sync/atomic"
)

// memo remembers the rows that were found, until it is told to forget them all.
type memo[T any] struct {
	rows atomic.Pointer[sync.Map]
}

func (m *memo[T]) forget() { m.rows.Store(new(sync.Map)) }

// get puts what it finds where it looked, so a row that was read before forget is forgotten too.
func (m *memo[T]) get(key string, find func() ([]T, error)) (row T, found bool, _ error) {
	rows := m.rows.Load()
	if known, ok := rows.Load(key); ok {
		return known.(T), true, nil
	}
	all, err := find()
	if err != nil || len(all) == 0 {
		return row, false, err
	}
	rows.Store(key, all[0])
	return all[0], true, nil
}
