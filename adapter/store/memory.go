package store

import (
	"context"
	"database/sql"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/memory"
)

const insightColumns = `t.id, t.category, t.content, t.created_at`

// Memory implements memory.Preferences and memory.Insights.
type Memory struct{ db *DB }

// Memory returns the preferences and insights.
func (db *DB) Memory() Memory { return Memory{db} }

// Preferences implements memory.Preferences.
func (m Memory) Preferences(ctx context.Context, owner string, limit int) ([]memory.Preference, error) {
	return query(ctx, m.db, bounded(func(rows *sql.Rows) (p memory.Preference, err error) {
		err = rows.Scan(&p.Key, (*[]byte)(&p.Value), micros{&p.UpdatedAt})
		return p, err
	}), `SELECT key, value, updated_at FROM preferences WHERE owner = $1 ORDER BY key LIMIT $2`, owner, limit)
}

// SetPreference implements memory.Preferences.
func (m Memory) SetPreference(ctx context.Context, owner string, p memory.Preference) error {
	_, err := m.db.exec(ctx, `INSERT INTO preferences (owner, key, value, updated_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (owner, key) DO UPDATE SET value = excluded.value, updated_at = excluded.updated_at`, owner, p.Key, string(p.Value), p.UpdatedAt.UnixMicro())
	return err
}

// DeletePreference implements memory.Preferences.
func (m Memory) DeletePreference(ctx context.Context, owner, key string) (bool, error) {
	return m.db.exec(ctx, `DELETE FROM preferences WHERE owner = $1 AND key = $2`, owner, key)
}

func scanInsight(rows *sql.Rows) (i memory.Insight, err error) {
	err = rows.Scan(&i.ID, &i.Category, &i.Content, micros{&i.CreatedAt})
	return i, err
}

// AddInsight implements memory.Insights.
func (m Memory) AddInsight(ctx context.Context, owner string, i memory.Insight) error {
	_, err := m.db.exec(ctx, `INSERT INTO insights (seq, id, owner, category, created_at, model, content)
		VALUES ((SELECT coalesce(max(seq), 0) + 1 FROM insights), $1, $2, $3, $4, '', $5)`, i.ID, owner, i.Category, i.CreatedAt.UnixMicro(), i.Content)
	return err
}

// Insights implements memory.Insights.
func (m Memory) Insights(ctx context.Context, owner string, words capability.Words, limit int) ([]memory.Insight, error) {
	return find(ctx, m.db, scanInsight, search{"insights", insightColumns, [][2]string{{"owner", owner}}, words, limit})
}

// Unembedded implements memory.Insights. Two ranges, unlike <>, can use the index.
func (m Memory) Unembedded(ctx context.Context, owner, model string, limit int) ([]memory.Insight, error) {
	const having = `SELECT ` + insightColumns + ` FROM insights t WHERE owner = $1 AND model `
	return query(ctx, m.db, scanInsight, having+`< $2 UNION ALL `+having+`> $2 LIMIT $3`, owner, model, limit)
}

// DeleteInsight implements memory.Insights.
func (m Memory) DeleteInsight(ctx context.Context, owner, id string) (bool, error) {
	return m.db.exec(ctx, `DELETE FROM insights WHERE owner = $1 AND id = $2`, owner, id)
}
