package store

import (
	"context"
	"database/sql"
	"sync"
)

// mirrors tracks the tables that are kept in memory.
type mirrors struct {
	mu     sync.Mutex
	load   map[string]func(context.Context) error
	loaded map[string]int64 // the generation of each
}

// mirror calls load now, and whenever Refresh finds that another replica changed the table.
func (db *DB) mirror(ctx context.Context, table string, load func(context.Context) error) error {
	m := &db.mirrors
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.load == nil {
		m.load, m.loaded = map[string]func(context.Context) error{}, map[string]int64{}
	}
	m.load[table] = load
	return load(ctx)
}

// changed says that the job has changed a mirrored table. After the commit, apply makes
// the same change in memory, and the table's watchers are woken.
func (tx *Tx) changed(table string, apply func()) error {
	var generation int64
	m := &tx.db.mirrors
	tx.OnCommit(func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.loaded[table] >= generation { // a refresh has read this change, and perhaps later ones
			return
		}
		if apply(); m.loaded[table] == generation-1 {
			m.loaded[table] = generation
		}
	})
	tx.Signal(table)
	return tx.Scan(`INSERT INTO generations (name, number) VALUES ($1, 1)
		ON CONFLICT (name) DO UPDATE SET number = generations.number + 1 RETURNING number`, []any{table}, &generation)
}

// Refresh brings in other replicas' changes to seats, secrets, policy and accounts. Called
// before each call, it makes a revocation hold everywhere as soon as it is committed.
func (db *DB) Refresh(ctx context.Context) error {
	if !db.Shared() {
		return nil
	}
	type generation struct {
		table  string
		number int64
	}
	latest, err := query(ctx, db, func(rows *sql.Rows) (g generation, err error) {
		err = rows.Scan(&g.table, &g.number)
		return g, err
	}, `SELECT name, number FROM generations`)
	m := &db.mirrors
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, g := range latest {
		if load := m.load[g.table]; load != nil && m.loaded[g.table] < g.number {
			if err := load(ctx); err != nil {
				return err
			}
			m.loaded[g.table] = g.number
		}
	}
	return err
}
