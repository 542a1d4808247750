package store

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/agentlog"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

const (
	logColumns = `t.seq, t.created_at, t.owner, t.session, t.tier, t.level, t.content`
	// archiveVersion is the version of an archive's entries.
	archiveVersion = 1
)

// Logs implements agentlog.Store.
type Logs struct{ db *DB }

// Logs returns the agents' logs.
func (db *DB) Logs() Logs { return Logs{db} }

func scanLog(rows *sql.Rows) (e agentlog.Entry, err error) {
	err = rows.Scan(&e.Seq, micros{&e.CreatedAt}, &e.Owner, &e.Session, &e.Tier, &e.Level, &e.Content)
	return e, err
}

// Append implements agentlog.Store.
func (l Logs) Append(ctx context.Context, entries []agentlog.Entry) error {
	return l.db.Write(ctx, func(tx *Tx) error {
		var last int64
		if err := tx.Scan(`SELECT coalesce(max(seq), 0) FROM agent_logs`, nil, &last); err != nil {
			return err
		}
		rows := make([][]any, len(entries))
		for i, e := range entries {
			rows[i] = []any{last + 1 + int64(i), e.CreatedAt.UnixMicro(), e.Owner, e.Session, e.Tier, e.Level, e.Content}
		}
		return tx.insert(`INSERT INTO agent_logs (seq, created_at, owner, session, tier, level, content) VALUES %s`, rows)
	})
}

// Search implements agentlog.Store.
func (l Logs) Search(ctx context.Context, f agentlog.Filter, limit int) ([]agentlog.Entry, error) {
	equal := [][2]string{{"owner", f.Owner}, {"level", f.Level}}
	if f.Session != "" { // it is the most selective, and an expression keeps the planner off the others' indexes
		equal = [][2]string{{"session", f.Session}, {"owner || ''", f.Owner}, {"level || ''", f.Level}}
	}
	return find(ctx, l.db, scanLog, search{"agent_logs", logColumns, equal, f.Words, limit})
}

// Age implements agentlog.Store. It reads and compresses outside the write, which every call
// waits for, and gives way if another replica has taken the same entries meanwhile.
func (l Logs) Age(ctx context.Context, tier string, before time.Time, summarise func([]agentlog.Entry) string) (agentlog.Job, bool, error) {
	const due = ` FROM agent_logs t WHERE tier = $1 AND created_at < $2`
	const ofSession = due + ` AND owner = $3 AND session = $4`
	oldest, err := query(ctx, l.db, scanLog, `SELECT `+logColumns+due+` ORDER BY created_at LIMIT 1`, tier, before.UnixMicro())
	if len(oldest) == 0 {
		return agentlog.Job{}, false, err
	}
	args := []any{tier, before.UnixMicro(), oldest[0].Owner, oldest[0].Session}
	entries, err := query(ctx, l.db, scanLog, `SELECT `+logColumns+ofSession+` ORDER BY seq LIMIT 1000`, args...)
	if len(entries) == 0 {
		return agentlog.Job{}, err == nil, err
	}
	job := agentlog.Job{
		ID: envelope.NewID(), Kind: agentlog.Summarised, Owner: oldest[0].Owner, Session: oldest[0].Session, Entries: len(entries), Summary: summarise(entries), CreatedAt: now(),
	}
	const batch = ` WHERE seq IN (SELECT seq` + ofSession + ` AND seq BETWEEN $5 AND $6)`
	statement, archive := `UPDATE agent_logs SET tier = 'warm'`+batch, []byte(nil)
	if tier == agentlog.Warm {
		job.Kind, statement, archive = agentlog.Archived, `DELETE FROM agent_logs`+batch, compressed(entries)
	}
	err = l.db.Write(ctx, func(tx *Tx) error {
		moved, err := tx.Exec(statement, append(args, entries[0].Seq, entries[len(entries)-1].Seq)...)
		if err != nil || moved != int64(len(entries)) {
			return cmp.Or[error](err, envelope.Failed.New(codeOvertaken, "another job has these entries"))
		}
		_, err = tx.Exec(`INSERT INTO summarization_jobs (id, kind, owner, session, entries, summary, created_at, version, archive) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			job.ID, job.Kind, job.Owner, job.Session, job.Entries, job.Summary, job.CreatedAt.UnixMicro(), archiveVersion, archive)
		return err
	})
	if envelope.CodeOf(err) == codeOvertaken {
		return agentlog.Job{}, true, nil
	}
	return job, true, err
}

const codeOvertaken = "log.overtaken"

func compressed(entries []agentlog.Entry) []byte {
	var archive bytes.Buffer
	packer := gzip.NewWriter(&archive)
	_ = json.MarshalWrite(packer, entries) // they came as JSON, and a buffer takes all
	_ = packer.Close()
	return archive.Bytes()
}

// Jobs implements agentlog.Store.
func (l Logs) Jobs(ctx context.Context, owner string, limit int) ([]agentlog.Job, error) {
	whose := map[bool]string{true: `$1 = ''`, false: `owner = $1`}[owner == ""]
	return query(ctx, l.db, bounded(func(rows *sql.Rows) (j agentlog.Job, err error) {
		err = rows.Scan(&j.ID, &j.Kind, &j.Owner, &j.Session, &j.Entries, &j.Summary, micros{&j.CreatedAt})
		return j, err
	}), `SELECT id, kind, owner, session, entries, summary, created_at FROM summarization_jobs WHERE `+whose+` ORDER BY id DESC LIMIT $2`, owner, limit)
}

// Archive implements agentlog.Store.
func (l Logs) Archive(ctx context.Context, owner, jobID string) (entries []agentlog.Entry, _ bool, _ error) {
	found, err := query(ctx, l.db, scanValue[[]byte], `SELECT archive FROM summarization_jobs WHERE id = $1 AND $2 IN ('', owner) AND kind = $3`, jobID, owner, agentlog.Archived)
	if len(found) == 0 {
		return nil, false, err
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(found[0]))
	if err == nil {
		err = json.UnmarshalRead(unpacker, &entries)
	}
	if err != nil {
		return nil, true, fmt.Errorf("the archive is damaged: %w", err)
	}
	for i := range entries {
		entries[i].Tier = "cold"
	}
	return entries, true, nil
}
