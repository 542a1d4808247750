package gitea

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/git"
)

// recentTasks bounds how far back a glimpse looks.
const recentTasks = 200

// task is one attempt at a job by a runner.
type task struct {
	cause
	ID        int64     `json:"id"`
	Job       string    `json:"name"`
	Workflow  string    `json:"workflow_id"`
	Status    string    `json:"status"`
	StartedAt time.Time `json:"run_started_at"`
	URL       string    `json:"url"`
}

func (t task) id() string       { return decimal(t.ID) }
func (t task) wellFormed() bool { return t.ID > 0 && t.Number > 0 }

// glimpse pieces runs together for a collaborator, to whom Gitea does not list them:
// from the jobs that runners have taken, and from the checks of a commit, if one is given.
func (a *Actions) glimpse(ctx context.Context, repo, commit string, limit int, keep func(ci.Run) bool) (ci.Runs, error) {
	var tasks capability.List[task]
	var checks []git.Check
	err := capability.Together(
		func() (err error) {
			tasks, err = listing[task, task]{
				resource: inRepo(repo, "/actions/tasks"), limit: recentTasks, open: openWrapped[task], keep: func(t task) (task, bool) { return t, true },
			}.fetch(ctx, a.client)
			return err
		},
		func() (err error) {
			if commit != "" {
				_, checks, err = a.client.Checks(ctx, repo, commit)
			}
			return err
		},
	)
	found := pieces{}
	found.addTasks(tasks.Items)
	found.addChecks(repo, commit, checks)
	runs := slices.SortedFunc(maps.Values(found), func(a, b ci.Run) int { return b.Number - a.Number })
	list := capability.Paged(slices.DeleteFunc(runs, func(r ci.Run) bool { return !keep(r) }), capability.Page{Limit: limit})
	list.Total, list.Truncated = nil, list.Truncated || tasks.Truncated
	return ci.Runs{List: list, Partial: true}, a.explain(ctx, repo, err)
}

// pieces holds what is known of runs, by number.
type pieces map[int]ci.Run

// add counts one job towards its run, which takes the weightiest state of them all.
func (p pieces) add(job ci.Run) {
	weights := []ci.State{ci.Skipped, ci.Success, ci.Canceled, ci.Failure, ci.Blocked, ci.Queued, ci.Running}
	run, known := p[job.Number]
	if !known {
		run = job
	}
	run.State = weights[max(slices.Index(weights, run.State), slices.Index(weights, job.State))]
	run.StartedAt = cmp.Or(job.StartedAt, run.StartedAt)
	p[job.Number] = run
}

// addTasks takes the newest first, and so passes over attempts that were made again.
func (p pieces) addTasks(tasks []task) {
	tried := map[string]bool{}
	for _, t := range tasks {
		if job := strconv.Itoa(t.Number) + " " + t.Job; !tried[job] {
			run := t.run()
			run.State, run.Workflow, run.URL, run.StartedAt = stateOf(t.Status), t.Workflow, t.URL, moment(t.StartedAt)
			if strings.HasPrefix(run.Event, "pull_request") {
				run.Branch = ""
			}
			p.add(run)
			tried[job] = true
		}
	}
}

// addChecks adds the jobs that wait. Their checks link to .../actions/runs/N/jobs/M.
func (p pieces) addChecks(repo, commit string, checks []git.Check) {
	for _, check := range checks {
		link, _, _ := strings.Cut(check.URL, "/jobs/")
		_, digits, _ := strings.Cut(strings.ToLower(link), "/"+repo+"/actions/runs/")
		if number, err := strconv.Atoi(digits); err == nil && check.State == git.Pending {
			event := strings.TrimSuffix(check.Context[strings.LastIndexByte(check.Context, '(')+1:], ")")
			p.add(ci.Run{Number: number, State: ci.Queued, Event: event, Commit: commit, Title: check.Context, URL: link})
		}
	}
}
