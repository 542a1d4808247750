package store

import (
	"context"
	"database/sql"

	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/playbook"
)

const selectSkill = `SELECT id, name, enabled, description, updated_at, content FROM skills WHERE id = $1 OR name = $1`

// Toolshed holds what admins add to the agent. It implements playbook.Shelf and bridge.Register.
type Toolshed struct{ db *DB }

// Toolshed returns the skills and the MCP servers.
func (db *DB) Toolshed() Toolshed { return Toolshed{db} }

func scanSkill(rows *sql.Rows) (s playbook.Skill, err error) {
	err = rows.Scan(&s.ID, &s.Name, &s.Enabled, &s.Description, micros{&s.UpdatedAt}, &s.Content)
	return s, err
}

// Skill implements playbook.Shelf.
func (t Toolshed) Skill(ctx context.Context, idOrName string) (playbook.Skill, error) {
	found, err := query(ctx, t.db, scanSkill, selectSkill, idOrName)
	return first(found, err, playbook.NotFound)
}

// Skills implements playbook.Shelf.
func (t Toolshed) Skills(ctx context.Context, limit int) ([]playbook.Skill, error) {
	return query(ctx, t.db, bounded(scanSkill), `SELECT id, name, enabled, description, updated_at, '' FROM skills ORDER BY name LIMIT $1`, limit)
}

// AddSkill implements playbook.Shelf.
func (t Toolshed) AddSkill(ctx context.Context, s playbook.Skill) (bool, error) {
	return t.db.exec(ctx, `INSERT INTO skills (id, name, enabled, description, updated_at, content) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`,
		s.ID, s.Name, s.Enabled, s.Description, s.UpdatedAt.UnixMicro(), s.Content)
}

// ChangeSkill implements playbook.Shelf.
func (t Toolshed) ChangeSkill(ctx context.Context, idOrName string, change func(*playbook.Skill)) (playbook.Skill, error) {
	s := new(playbook.Skill)
	err := t.db.Write(ctx, func(tx *Tx) error {
		found, err := Rows(tx, scanSkill, selectSkill, idOrName)
		if *s, err = first(found, err, playbook.NotFound); err != nil {
			return err
		}
		change(s)
		_, err = tx.Exec(`UPDATE skills SET enabled = $1, description = $2, updated_at = $3, content = $4 WHERE id = $5`, s.Enabled, s.Description, s.UpdatedAt.UnixMicro(), s.Content, s.ID)
		return err
	})
	if err != nil {
		return playbook.Skill{}, err
	}
	return *s, nil
}

// RemoveSkill implements playbook.Shelf.
func (t Toolshed) RemoveSkill(ctx context.Context, id string) error {
	_, err := t.db.exec(ctx, `DELETE FROM skills WHERE id = $1`, id)
	return err
}

// Servers implements bridge.Register.
func (t Toolshed) Servers(ctx context.Context) ([]bridge.Server, error) {
	return query(ctx, t.db, func(rows *sql.Rows) (s bridge.Server, err error) {
		err = rows.Scan(&s.Name, &s.URL, &s.Legacy, micros{&s.CreatedAt})
		return s, err
	}, `SELECT name, url, legacy, created_at FROM mcp_servers ORDER BY created_at, name`)
}

// AddServer implements bridge.Register.
func (t Toolshed) AddServer(ctx context.Context, s bridge.Server) (bool, error) {
	return t.db.exec(ctx, `INSERT INTO mcp_servers (name, url, legacy, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, s.Name, s.URL, s.Legacy, s.CreatedAt.UnixMicro())
}

// RemoveServer implements bridge.Register.
func (t Toolshed) RemoveServer(ctx context.Context, name string) error {
	_, err := t.db.exec(ctx, `DELETE FROM mcp_servers WHERE name = $1`, name)
	return err
}
