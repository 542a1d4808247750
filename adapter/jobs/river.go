package jobs

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"
	_ "modernc.org/sqlite" // the driver
)

// Client is a river.Client, whatever its driver.
type Client interface {
	Start(ctx context.Context) error
	StopAndCancel(ctx context.Context) error
	Insert(ctx context.Context, args river.JobArgs, opts *river.InsertOpts) (*rivertype.JobInsertResult, error)
}

// Open makes a client on some database, and returns it with what closes that database.
type Open func(ctx context.Context, config *river.Config) (Client, func() error, error)

// SQLite keeps the queue in a file of its own, so that River never holds the store's write
// lock. Nothing in it needs to outlive a stop, so each start makes it afresh.
func SQLite(path string) Open {
	return func(ctx context.Context, config *river.Config) (Client, func() error, error) {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return nil, nil, err
		}
		options := url.Values{"_pragma": {"journal_mode(MEMORY)", "synchronous(OFF)"}}
		pool, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String())
		if err != nil {
			return nil, nil, err
		}
		pool.SetMaxOpenConns(1)
		driver := unlistening{riversqlite.New(pool)}
		migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: config.Logger})
		if err == nil {
			_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		}
		var client Client
		if err == nil {
			client, err = river.NewClient(driver, config)
		}
		if err != nil {
			return nil, nil, errors.Join(err, pool.Close())
		}
		return client, pool.Close, nil
	}
}

// Postgres uses the queue that all replicas share, so that one of them runs each job.
func Postgres(pool *sql.DB) Open {
	return func(_ context.Context, config *river.Config) (Client, func() error, error) {
		client, err := river.NewClient(riverdatabasesql.New(pool), config)
		return client, func() error { return nil }, err
	}
}

// unlistening makes River wake its own workers at an insert. Its listener for SQLite polls
// twenty times a second, for other processes that this file does not have.
type unlistening struct{ riverdriver.Driver[*sql.Tx] }

func (unlistening) SupportsListener() bool { return false }

// request asks for a run of a job. Replicas that see it due at the same time ask for one run.
type request struct {
	Job string `json:"job"`
	Due int64  `json:"due"`
}

func (request) Kind() string { return "mosaic.v1" }

// rest is how long River goes on after its last job.
const rest = time.Minute

// queue is River, started when it is needed.
type queue struct {
	river.WorkerDefaults[request]
	open    Open
	log     *slog.Logger
	jobs    []Job
	working atomic.Int32

	mu     sync.Mutex
	client Client
	close  func() error
	idle   *time.Timer
}

// Work implements river.Worker.
func (q *queue) Work(ctx context.Context, row *river.Job[request]) error {
	i := slices.IndexFunc(q.jobs, func(job Job) bool { return job.Kind == row.Args.Job })
	if i < 0 {
		return nil // a newer replica's, which asks again
	}
	q.working.Add(1)
	defer q.working.Add(-1)
	err := q.jobs[i].Run(ctx)
	if err != nil && ctx.Err() == nil {
		q.log.Warn("a job failed", "kind", row.Args.Job, "error", err)
	}
	return err
}

func (q *queue) insert(ctx context.Context, r request) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.client == nil {
		if err := q.start(ctx); err != nil {
			return err
		}
	}
	q.idle.Reset(rest)
	_, err := q.client.Insert(ctx, r, &river.InsertOpts{MaxAttempts: 1, UniqueOpts: river.UniqueOpts{ByArgs: true, ByPeriod: again}})
	return err
}

func (q *queue) start(ctx context.Context) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, q)
	client, closeDB, err := q.open(ctx, &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 4}}, Logger: slog.New(slog.DiscardHandler),
		FetchCooldown: 10 * time.Millisecond, FetchPollInterval: 10 * time.Second, JobTimeout: 10 * time.Minute, CompletedJobRetentionPeriod: time.Hour,
	})
	if err != nil {
		return err
	}
	if err := client.Start(ctx); err != nil {
		return errors.Join(err, closeDB())
	}
	q.client, q.close, q.idle = client, closeDB, time.AfterFunc(rest, q.stopIfIdle)
	return nil
}

func (q *queue) stopIfIdle() {
	if q.working.Load() == 0 {
		q.stop()
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.idle.Reset(rest)
}

func (q *queue) stop() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.client == nil {
		return
	}
	q.idle.Stop()
	if err := errors.Join(q.client.StopAndCancel(context.Background()), q.close()); err != nil {
		q.log.Error("the job queue did not stop cleanly", "error", err)
	}
	q.client = nil
}
