package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// Brain implements brain.Store. It holds nothing in memory.
type Brain struct{ db *DB }

// Brain returns the projects, missions and tasks.
func (db *DB) Brain() Brain { return Brain{db} }

// Read implements brain.Store.
func (b Brain) Read(ctx context.Context) brain.Book { return &book{db: b.db, ctx: ctx} }

// Write implements brain.Store.
func (b Brain) Write(ctx context.Context, change func(brain.Book) error) error {
	return b.db.Write(ctx, func(tx *Tx) error { return change(&book{tx: tx}) })
}

// Watch implements brain.Store.
func (b Brain) Watch(topic brain.Topic) <-chan struct{} { return b.db.Watch(string(topic)) }

// book reads through db or, in a write, does everything through tx.
type book struct {
	db  *DB
	ctx context.Context

	tx        *Tx
	signalled []brain.Topic
	// sequence is that of the last event, once one has been appended.
	sequence int64
}

func readBook[T any](b *book, scan func(*sql.Rows) (T, error), statement string, args ...any) ([]T, error) {
	if b.tx != nil {
		return Rows(b.tx, scan, statement, args...)
	}
	return query(b.ctx, b.db, scan, statement, args...)
}

func (b *book) exec(statement string, args ...any) error {
	if b.tx == nil {
		return errors.New("a write was tried outside a transaction")
	}
	_, err := b.tx.Exec(statement, args...)
	return err
}

func (b *book) signal(topic brain.Topic, wanted bool) {
	if wanted && b.tx != nil && !slices.Contains(b.signalled, topic) {
		b.signalled = append(b.signalled, topic)
		b.tx.Signal(string(topic))
	}
}

// put runs a statement whose last two parameters are a record's version and its JSON.
func put[T any](b *book, statement string, record T, args ...any) error {
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return b.exec(statement, append(args, recordVersion, string(text))...)
}

func orNull(text string) sql.NullString { return sql.NullString{String: text, Valid: text != ""} }

func (b *book) Projects() brain.Table[brain.Project] {
	return table[brain.Project]{b, "projects", []string{"id"}, func(p brain.Project) error {
		return put(b, `INSERT INTO projects (id, ordinal, audience, version, record) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (id) DO UPDATE SET version = excluded.version, record = excluded.record`, p, p.ID, p.CreatedAt.UnixMicro(), p.Audience)
	}}
}

func (b *book) Missions() brain.Table[brain.Mission] {
	return table[brain.Mission]{b, "missions", []string{"id", "project"}, func(m brain.Mission) error {
		return put(b, `INSERT INTO missions (id, ordinal, audience, project, version, record) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (id) DO UPDATE SET version = excluded.version, record = excluded.record`, m, m.ID, m.CreatedAt.UnixMicro(), m.Audience, orNull(m.Project))
	}}
}

func (b *book) Tasks() brain.Table[brain.Task] {
	return table[brain.Task]{b, "tasks", []string{"id", "project", "mission"}, b.putTask}
}

func (b *book) putTask(t brain.Task) error {
	queue, due := orNull(t.Queue()), sql.NullInt64{Int64: t.DueAt.UnixMicro(), Valid: !t.DueAt.IsZero()}
	b.signal(brain.TaskQueued, queue.Valid)
	b.signal(brain.TaskDue, due.Valid)
	return put(b, `INSERT INTO tasks (id, ordinal, audience, project, mission, status, blocked, queue, due_at, version, record)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT (id) DO UPDATE SET status = excluded.status,
		blocked = excluded.blocked, queue = excluded.queue, due_at = excluded.due_at, version = excluded.version, record = excluded.record`,
		t, t.ID, t.CreatedAt.UnixMicro(), t.Audience, orNull(t.Project), orNull(t.Mission), string(t.Status), t.Blocked(), queue, due)
}

func (b *book) Events() brain.Shelf[brain.Event] {
	return table[brain.Event]{book: b, name: "task_events", within: []string{"id", "project", "mission"}}
}

func (b *book) Append(t brain.Task, event macp.Event) error {
	if b.sequence == 0 {
		last, err := readBook(b, scanValue[int64], `SELECT coalesce(max(ordinal), 0) FROM task_events`)
		if err != nil {
			return err
		}
		b.sequence = last[0]
	}
	b.sequence++
	b.signal(brain.EventAppended, true)
	return put(b, `INSERT INTO task_events (ordinal, id, audience, project, mission, version, record) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		brain.Event{Sequence: b.sequence, Event: event, Mission: t.Mission}, b.sequence, t.ID, t.Audience, orNull(t.Project), orNull(t.Mission))
}

// replace sets the rows that pair id with each of values.
func (b *book) replace(drop, add, id string, values []string) error {
	err := b.exec(drop, id)
	for i := 0; i < len(values) && err == nil; i++ {
		err = b.exec(add, id, values[i])
	}
	return err
}

func (b *book) Share(id string, actors []string) error {
	return b.replace(`DELETE FROM shares WHERE id = $1`, `INSERT INTO shares (id, actor) VALUES ($1, $2)`, id, actors)
}

func (b *book) Link(id string, dependencies []string) error {
	return b.replace(`DELETE FROM task_links WHERE task = $1`, `INSERT INTO task_links (task, dependency) VALUES ($1, $2)`, id, dependencies)
}

func (b *book) Dependents(id string) ([]brain.Task, error) {
	return readBook(b, scanRecord[brain.Task], `SELECT ordinal, version, record FROM task_links JOIN tasks ON id = task WHERE dependency = $1`, id)
}

func (b *book) Due(by time.Time, limit int) ([]brain.Task, error) {
	return readBook(b, scanRecord[brain.Task], `SELECT ordinal, version, record FROM tasks WHERE due_at <= $1 ORDER BY due_at LIMIT $2`, by.UnixMicro(), limit)
}

func (b *book) Progress(mission string) (progress brain.Progress, err error) {
	_, err = readBook(b, func(rows *sql.Rows) (n int, err error) {
		var status macp.Status
		var blocked bool
		err = rows.Scan(&status, &blocked, &n)
		progress.Add(status, blocked, n)
		return n, err
	}, `SELECT status, blocked, count(*) FROM tasks WHERE mission = $1 GROUP BY status, blocked`, mission)
	return progress, err
}
