package simulator

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
)

// progress is shared by a run and its job: every workflow here has one, named test.
type progress struct {
	Status      string    `json:"status"`
	Conclusion  string    `json:"conclusion,omitzero"`
	StartedAt   time.Time `json:"started_at"`
	CompletedAt time.Time `json:"completed_at"`
}

type cause struct {
	Number int    `json:"run_number"`
	Title  string `json:"display_title"`
	Event  string `json:"event"`
	SHA    string `json:"head_sha"`
	Branch string `json:"head_branch"`
}

type run struct {
	cause
	*progress
	ID    int64  `json:"id"`
	Path  string `json:"path"`
	Actor user   `json:"actor"`
	URL   string `json:"html_url"`

	job *job
}

type job struct {
	*progress
	ID   int64  `json:"id"`
	Name string `json:"name"`

	run      *run
	repo     *repository
	workflow string
	log      string
}

type task struct {
	cause
	ID        int64     `json:"id"`
	Name      string    `json:"name"`
	Workflow  string    `json:"workflow_id"`
	Status    string    `json:"status"`
	StartedAt time.Time `json:"run_started_at"`
	URL       string    `json:"url"`
}

func (j *job) task() task {
	t := task{j.run.cause, j.ID, j.Name, j.workflow, j.Conclusion, j.StartedAt, j.run.URL}
	if t.Status == "" {
		t.Status = "running"
	}
	return t
}

func (m *commit) workflows() []string {
	return viewAll(filter(slices.Sorted(maps.Keys(m.files)), func(name string) bool { return path.Dir(name) == ".gitea/workflows" }), path.Base)
}

// replyWrapped answers with a page of rows, inside an object that has their total.
func replyWrapped[T any](c *call, key string, rows []T) {
	c.reply(http.StatusOK, map[string]any{key: pageOf(c, rows), "total_count": len(rows)})
}

func (f *Forge) actionRoutes() {
	theRun := func(c *call) *run { return find(c.repo.runs, func(r *run) bool { return r.ID == c.number("id") }) }
	theTask := func(c *call) *job { return find(c.repo.tasks, func(j *job) bool { return j.ID == c.number("id") }) }
	f.route("GET ~/actions/runs", otherScope, (*call).listRuns)
	f.route("GET ~/actions/runs/{id}", otherScope, on(theRun, show))
	f.route("GET ~/actions/runs/{id}/jobs", otherScope, on(theRun, func(c *call, r *run) { replyWrapped(c, "jobs", []*job{r.job}) }))
	f.route("GET ~/actions/jobs/{id}/logs", otherScope, on(theTask, func(c *call, j *job) { _, _ = io.WriteString(c.w, j.log) }))
	f.route("GET ~/actions/tasks", otherScope, func(c *call) { replyWrapped(c, "workflow_runs", viewAll(reversed(c.repo.tasks), (*job).task)) })
	f.route("GET ~/actions/workflows", otherScope, func(c *call) {
		replyWrapped(c, "workflows", viewAll(c.repo.resolve(defaultBranch).workflows(), func(file string) map[string]string { return map[string]string{"id": file} }))
	})
	f.route("POST ~/actions/workflows/{file}/dispatches", otherScope, func(c *call) {
		if in := (map[string]string{}); c.decode(&in) {
			on(func(c *call) *branch { return c.repo.branch(strings.TrimPrefix(in["ref"], "refs/heads/")) }, func(c *call, b *branch) {
				c.startRun(b, c.r.PathValue("file"), "workflow_dispatch")
				c.done()
			})(c)
		}
	})
}

func (c *call) listRuns() {
	if !c.owner {
		c.fail(http.StatusForbidden, "user should be the owner of the repo")
		return
	}
	fits := func(parameter, value string) bool {
		return c.query(parameter) == "" || slices.Contains(c.r.URL.Query()[parameter], value)
	}
	replyWrapped(c, "workflow_runs", reversed(filter(c.repo.runs, func(r *run) bool {
		return fits("branch", r.Branch) && fits("head_sha", r.SHA) && fits("status", r.Status)
	})))
}

// startRun cancels the branch's earlier run for the same reason, if that has not ended.
func (c *call) startRun(b *branch, workflow, event string) {
	for _, old := range c.repo.runs {
		if old.Branch == b.name && old.job.workflow == workflow && old.Event == event && old.Conclusion == "" {
			c.conclude(old.job, "cancelled")
		}
	}
	c.lastRun++
	r := &run{
		cause:    cause{len(c.repo.runs) + 1, b.tip.message, event, b.tip.sha, b.name},
		progress: &progress{Status: "queued", StartedAt: time.Unix(0, 0), CompletedAt: time.Unix(0, 0)},
		ID:       c.lastRun, Path: workflow + "@refs/heads/" + b.name, Actor: c.user, URL: c.link("/actions/runs/%d", len(c.repo.runs)+1),
	}
	r.job = &job{progress: r.progress, ID: c.newID(), Name: "test", run: r, repo: c.repo, workflow: workflow}
	c.repo.runs = append(c.repo.runs, r)
	c.announce(r.job, "pending")
}

func (f *Forge) conclude(j *job, conclusion string) {
	j.Status, j.Conclusion, j.CompletedAt = "completed", conclusion, now()
	f.announce(j, strings.Replace(conclusion, "cancelled", "failure", 1))
}

// announce sets the job's check. A run that was started by hand has none.
func (f *Forge) announce(j *job, state string) {
	if j.run.Event == "push" {
		f.report(j.repo.resolve(j.run.SHA), &status{
			Status: state, Context: strings.TrimSuffix(j.workflow, ".yml") + " / test (push)",
			URL: fmt.Sprintf("/%s/actions/runs/%d/jobs/0", j.repo.fullName(), j.run.Number),
		})
	}
}
