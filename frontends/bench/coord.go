package main

import (
	"database/sql"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"github.com/mosaicstack/mosaic/adapter/store"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
	"github.com/mosaicstack/mosaic/policy"
)

const (
	claimers = 16
	// claimsEach is how many tasks each claimer does in a round.
	claimsEach, claimRounds = 60, 5
)

func coordSuite(b *bench) {
	const enough = claimers * claimsEach * (claimRounds + 1)
	library, daemon := b.taskStore(enough), b.taskDaemon(enough)
	t := medians(claimRounds, together(b.bareClaims(enough)), together(library.cycle), together(daemon.cycle))
	rate := func(round time.Duration) figure { return figure{claimers * claimsEach / round.Seconds(), "a second"} }
	const bare = "two bare synced SQLite transactions"
	report("claim and complete at 16 workers, through the library", rate(t[1]), bare, rate(t[0]), atLeast(0.5))
	report("the same through mosaicd, with its trail and ledger", rate(t[2]), bare, rate(t[0]), atLeast(0.5))

	few, many := b.taskStore(1000), b.taskStore(100_000)
	t = medians(300, func() { few.claim() }, func() { many.claim() })
	report("a claim among 100,000 tasks", ms(t[1]), "among 1,000", ms(t[0]), atMost(2))

	idle := b.taskDaemon(0)
	t = medians(100, idle.handOver(true), idle.handOver(false))
	report("a new task reaches a waiting worker's hands", ms(t[0]), "create, then claim at once", ms(t[1]), target{})
}

// together returns a round in which every claimer runs job.
func together(job func()) func() {
	return func() {
		var wg sync.WaitGroup
		for range claimers {
			wg.Go(func() {
				for range claimsEach {
					job()
				}
			})
		}
		wg.Wait()
	}
}

// bareClaims is the least that a queue in SQLite could do for a task.
func (b *bench) bareClaims(tasks int) func() {
	db, err := sql.Open("sqlite", filepath.Join(b.TempDir(), "bare.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
	b.Must(err)
	b.Cleanup(func() { _ = db.Close() })
	db.SetMaxOpenConns(1)
	_, err = db.ExecContext(b.ctx, `CREATE TABLE t (id INTEGER PRIMARY KEY, state INTEGER); CREATE INDEX ready ON t (id) WHERE state = 0;
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < $1) INSERT INTO t SELECT i, 0 FROM n`, tasks)
	b.Must(err)
	return func() {
		var id int
		b.Must(db.QueryRowContext(b.ctx, `UPDATE t SET state = 1 WHERE id = (SELECT min(id) FROM t WHERE state = 0) RETURNING id`).Scan(&id))
		_, err := db.ExecContext(b.ctx, `UPDATE t SET state = 2 WHERE id = $1`, id)
		b.Must(err)
	}
}

func outcomeOf(claim coord.Claim) coord.Outcome {
	return coord.Outcome{LeaseInput: coord.LeaseInput{IDInput: brain.IDInput{ID: claim.ID}, Lease: claim.Lease}}
}

func plainTask(i int) macp.Task {
	return macp.Task{ID: fmt.Sprint("t", i), Title: "A task", Status: macp.Pending}
}

// taskStore is a store of ready tasks in this process.
type taskStore struct {
	*bench
	desk brain.Desk
}

func (b *bench) taskStore(tasks int) taskStore {
	db, err := store.Open(b.ctx, filepath.Join(b.TempDir(), "tasks.db"), slog.New(slog.DiscardHandler))
	b.Must(err)
	b.Cleanup(func() { _ = db.Close() })
	desk := brain.Desk{Store: db.Brain(), Actor: policy.Actor{Kind: policy.Operator, Name: "bench"}, Policy: policy.New(policy.Packaged(), 0)}
	_, err = brain.Write(b.ctx, desk, func(s brain.Session) (n int, err error) {
		for ; n < tasks && err == nil; n++ {
			t := brain.Mission{ID: fmt.Sprint("m", n/1000), Keeping: brain.Keeping{Audience: brain.Fleet}}.NewTask(s, plainTask(n))
			t.Site, t.CreatedAt = brain.Local, s.Now.Add(time.Duration(n)*time.Microsecond)
			err = s.Save(&t)
		}
		return n, err
	})
	b.Must(err)
	return taskStore{b, desk}
}

func (t taskStore) claim() coord.Claim {
	claim, err := brain.Write(t.ctx, t.desk, func(s brain.Session) (coord.Claim, error) {
		return coord.ClaimInput{Term: time.Hour}.Take(s, brain.Local, envelope.NewID())
	})
	t.Must(err)
	return claim
}

func (t taskStore) cycle() {
	_, err := brain.Write(t.ctx, t.desk, outcomeOf(t.claim()).Complete)
	t.Must(err)
}

// taskDaemon is a mosaicd with ready tasks, and an operator's client.
type taskDaemon struct {
	*bench
	capability.Invoker
}

func (b *bench) taskDaemon(tasks int) taskDaemon {
	d := taskDaemon{b, launch.Client(b.ctx, b.startDaemon(noForge, "unused-token", policy.Packaged(), nil).Operator)}
	file := coord.MissionFile{Title: "Bench"}
	for i := range tasks {
		file.Tasks = append(file.Tasks, plainTask(i))
	}
	if tasks > 0 {
		keyed(d, coord.MissionImport, coord.ImportInput{Mission: file})
	}
	return d
}

// keyed makes a write as a worker does, under a key of its own.
func keyed[In, Out any](d taskDaemon, c capability.Capability[In, Out], in In) Out {
	res, err := c.Call(d.ctx, d, in, capability.WithKey(envelope.NewID()))
	d.Must(err)
	return res.Data
}

func (d taskDaemon) cycle() {
	keyed(d, coord.TaskComplete, outcomeOf(keyed(d, coord.TaskClaim, coord.ClaimInput{})))
}

// handOver creates a task and has it claimed: by a worker that waits for one, or else straight away.
func (d taskDaemon) handOver(waiting bool) func() {
	claim := func() { keyed(d, coord.TaskClaim, coord.ClaimInput{Term: time.Hour}) }
	return func() {
		var worker sync.WaitGroup
		if waiting {
			worker.Go(func() {
				_, err := coord.TaskReady.Call(d.ctx, d, coord.ReadyInput{Patience: time.Minute})
				d.Must(err)
				claim()
			})
		}
		keyed(d, brain.TaskCreate, brain.TaskInput{Texts: brain.Texts{Title: "A task"}})
		if worker.Wait(); !waiting {
			claim()
		}
	}
}
