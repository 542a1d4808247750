package jobs_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/jobs"
)

// start runs a job until the test ends, and returns the queue's file.
func start(t *testing.T, job jobs.Job) string {
	t.Parallel()
	path, stopped := filepath.Join(t.TempDir(), "jobs.db"), make(chan struct{})
	go func() { jobs.Run(t.Context(), jobs.SQLite(path), slog.New(slog.DiscardHandler), job); close(stopped) }()
	t.Cleanup(func() { <-stopped })
	return path
}

func counting(runs chan<- struct{}) func(context.Context) error {
	return func(context.Context) error { runs <- struct{}{}; return nil }
}

func TestAPeriodicJobRunsAgain(t *testing.T) {
	runs := make(chan struct{}, 100)
	start(t, jobs.Job{Kind: "tick", Next: jobs.Every(100 * time.Millisecond), Run: counting(runs)})
	<-runs
	<-runs
}

func TestAOneOffJobRunsOnceAndNotEarly(t *testing.T) {
	runs, when := make(chan struct{}, 100), time.Now().Add(200*time.Millisecond)
	once := func(_ context.Context, last time.Time) (next time.Time, _ error) {
		if !last.Equal(when) {
			next = when
		}
		return next, nil
	}
	start(t, jobs.Job{Kind: "once", Next: once, Run: counting(runs)})
	<-runs
	is.New(t).True(time.Now().After(when))
	time.Sleep(300 * time.Millisecond)
	is.New(t).Equal(len(runs), 0)
}

func TestAJobSleepsUntilItsTableChangesAndIsRunUntilItIsDone(t *testing.T) {
	var due, tries atomic.Int64
	changed, done := make(chan struct{}, 1), make(chan struct{})
	path := start(t, jobs.Job{
		Kind: "table", Changed: func() <-chan struct{} { return changed },
		Next: func(context.Context, time.Time) (when time.Time, _ error) {
			if n := due.Load(); n != 0 {
				when = time.Unix(n, 0)
			}
			return when, nil
		},
		Run: func(context.Context) error {
			if tries.Add(1) == 1 {
				return errors.New("not yet")
			}
			if due.Swap(0) != 0 {
				close(done)
			}
			return nil
		},
	})
	time.Sleep(50 * time.Millisecond)
	_, err := os.Stat(path)
	is.New(t).True(errors.Is(err, os.ErrNotExist)) // with nothing due, River is not even opened
	due.Store(1)
	changed <- struct{}{}
	<-done
}
