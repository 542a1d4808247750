package store

import (
	"maps"
	"slices"
	"sync"
)

// mirror is a small table kept in memory, because every call reads it. Writers change
// it through Tx.changed, and DB.Refresh brings in what other replicas wrote.
type mirror[T any] struct {
	mu   sync.RWMutex
	rows map[string]T
}

func (m *mirror[T]) get(key string) (T, bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	row, ok := m.rows[key]
	return row, ok
}

func (m *mirror[T]) put(key string, row T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.rows == nil {
		m.rows = map[string]T{}
	}
	m.rows[key] = row
}

func (m *mirror[T]) replace(rows []T, keyOf func(T) string) {
	byKey := make(map[string]T, len(rows))
	for _, row := range rows {
		byKey[keyOf(row)] = row
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rows = byKey
}

func (m *mirror[T]) delete(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.rows, key)
}

// sorted returns every row, in the order of their keys.
func (m *mirror[T]) sorted() (rows []T) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, key := range slices.Sorted(maps.Keys(m.rows)) {
		rows = append(rows, m.rows[key])
	}
	return rows
}
