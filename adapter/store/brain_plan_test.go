package store

import (
	"database/sql"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/macp"
)

func TestEveryListOfTasksSearchesItsIndex(t *testing.T) {
	is := is.New(t)
	db, err := Open(t.Context(), filepath.Join(t.TempDir(), "db"), slog.New(slog.DiscardHandler))
	is.NoErr(err)
	defer db.Close()
	tasks, user := db.Brain().Read(t.Context()).Tasks().(table[brain.Task]), brain.Viewer{Audience: "user:a", Actor: "user:a"}
	for _, c := range []struct {
		filter brain.Filter
		index  string
	}{
		{brain.Filter{Status: macp.Pending}, "tasks_by_status"},
		{brain.Filter{Mission: "m", Status: macp.Pending}, "tasks_by_mission_status"},
		{brain.Filter{Project: "p", Status: macp.Failed}, "tasks_by_project_status"},
		{brain.Filter{Queue: "q", Mission: "m", OldestFirst: true}, "tasks_ready"},
		{brain.Filter{Viewer: user}, "tasks_by_audience"},
		{brain.Filter{Viewer: user, Status: macp.Pending}, "tasks_by_audience"},
		{brain.Filter{Viewer: user, Status: macp.Escalated}, "tasks_by_status"},
		{brain.Filter{Viewer: user, Project: "p"}, "tasks_by_project"},
		{brain.Filter{Viewer: user, Queue: "q"}, "tasks_ready"},
	} {
		statement, args := tasks.selection(c.filter)
		steps, err := query(t.Context(), db, func(rows *sql.Rows) (step string, err error) {
			err = rows.Scan(new(int), new(int), new(int), &step)
			return step, err
		}, "EXPLAIN QUERY PLAN "+statement, args...)
		is.NoErr(err)
		if plan := strings.Join(steps, "\n"); !strings.Contains(plan, c.index) || strings.Contains(plan, "SCAN tasks") {
			t.Errorf("%+v:\n%s", c.filter, plan)
		}
	}
}
