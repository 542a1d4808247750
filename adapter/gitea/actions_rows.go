package gitea

import (
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// progress is how far a run or a job has got.
type progress struct {
	Status      string    `json:"status"`
	Conclusion  string    `json:"conclusion"`
	StartedAt   time.Time `json:"started_at"`
	CompletedAt time.Time `json:"completed_at"`
}

func (p progress) state() ci.State {
	if p.Status == "completed" {
		return stateOf(p.Conclusion)
	}
	return stateOf(p.Status)
}

func stateOf(word string) ci.State {
	switch word {
	case "success", "failure", "skipped":
		return ci.State(word)
	case "cancelled":
		return ci.Canceled
	case "in_progress", "running":
		return ci.Running
	case "waiting", "blocked":
		return ci.Blocked
	}
	return ci.Queued
}

// moment returns nil for a time that is unset, which Gitea writes as 1970.
func moment(t time.Time) *time.Time {
	if t.Unix() <= 0 {
		return nil
	}
	return new(t.UTC())
}

// cause is why a run was made. Runs and tasks both have it.
type cause struct {
	Number int    `json:"run_number"`
	Title  string `json:"display_title"`
	Event  string `json:"event"`
	Commit string `json:"head_sha"`
	Branch string `json:"head_branch"`
}

func (c cause) run() ci.Run {
	if c.Event == "workflow_dispatch" {
		c.Event = ci.Manual
	}
	return ci.Run{Number: c.Number, Title: c.Title, Event: c.Event, Commit: c.Commit, Branch: c.Branch}
}

type run struct {
	cause
	progress
	// ID counts across the whole server, and is what the API wants.
	ID    int64  `json:"id"`
	Path  string `json:"path"`
	Actor user   `json:"actor"`
	URL   string `json:"html_url"`
}

func (r run) id() string       { return decimal(r.ID) }
func (r run) wellFormed() bool { return r.ID > 0 && r.Number > 0 && r.Status != "" }

func (r run) convert() ci.Run {
	out := r.run()
	out.Workflow, _, _ = strings.Cut(r.Path, "@")
	out.State, out.Author, out.URL, out.StartedAt, out.FinishedAt = r.state(), r.Actor.Login, r.URL, moment(r.StartedAt), moment(r.CompletedAt)
	return out
}

// wrapped is a page of one of the lists of Actions, which carry their total in the body.
type wrapped[W row] struct {
	Runs  rows[W] `json:"workflow_runs"`
	Jobs  rows[W] `json:"jobs"`
	Total *int    `json:"total_count"`
}

func (w wrapped[W]) all() rows[W] { return append(append(rows[W]{}, w.Runs...), w.Jobs...) }

func (w wrapped[W]) wellFormed() bool { return w.Total != nil && w.all().wellFormed() }

func openWrapped[W row](reply httpx.Reply) (page[W], error) {
	found, err := decode[wrapped[W]](reply, nil, false)
	if err != nil {
		return page[W]{}, err
	}
	return page[W]{found.all(), *found.Total}, nil
}
