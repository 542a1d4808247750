package woodpecker

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability/ci"
)

// span holds Unix seconds, which are 0 until they happen.
type span struct {
	Started  int64 `json:"started"`
	Finished int64 `json:"finished"`
}

func moment(seconds int64) *time.Time {
	if seconds == 0 {
		return nil
	}
	return new(time.Unix(seconds, 0).UTC())
}

// pipeline leaves out the variables, which may hold secrets.
type pipeline struct {
	span
	Number    int        `json:"number"`
	Parent    int        `json:"parent"`
	Status    string     `json:"status"`
	Event     string     `json:"event"`
	Branch    string     `json:"branch"`
	Ref       string     `json:"ref"`
	Commit    string     `json:"commit"`
	Message   string     `json:"message"`
	Author    string     `json:"author"`
	DeployTo  string     `json:"deploy_to"`
	Workflows []workflow `json:"workflows"`
	Errors    []struct {
		Message string `json:"message"`
		Warning bool   `json:"is_warning"`
	} `json:"errors"`
}

type workflow struct {
	Name  string `json:"name"`
	Error string `json:"error"`
	Steps []struct {
		span
		ID    int64  `json:"id"`
		Name  string `json:"name"`
		State string `json:"state"`
		Error string `json:"error"`
	} `json:"children"`
}

func (p pipeline) wellFormed() bool { return p.Number > 0 && p.Status != "" }

type pipelines []pipeline

func (list pipelines) wellFormed() bool {
	return list != nil && !slices.ContainsFunc(list, func(p pipeline) bool { return !p.wellFormed() })
}

func stateOf(status string) ci.State {
	switch status {
	case "blocked", "running", "success", "skipped":
		return ci.State(status)
	case "failure", "error":
		return ci.Failure
	case "killed", "canceled", "declined":
		return ci.Canceled
	}
	return ci.Queued
}

func (p project) run(pl pipeline) ci.Run {
	title, _, _ := strings.Cut(pl.Message, "\n")
	run := ci.Run{
		Number: pl.Number, State: stateOf(pl.Status), Event: pl.Event, Commit: pl.Commit, Title: title, Author: pl.Author,
		Parent: pl.Parent, Environment: pl.DeployTo, StartedAt: moment(pl.Started), FinishedAt: moment(pl.Finished),
		URL: fmt.Sprintf("%s/repos/%d/pipeline/%d", p.base, p.id, pl.Number),
	}
	if strings.HasPrefix(pl.Ref, "refs/heads/") { // for a pull request, branch is the one that it targets
		run.Branch = pl.Branch
	}
	return run
}

func (p project) detail(pl pipeline) ci.RunDetail {
	d := ci.RunDetail{Run: p.run(pl)}
	problem := func(where, message string) {
		if message != "" {
			d.Errors = append(d.Errors, where+": "+message)
		}
	}
	for _, e := range pl.Errors {
		if !e.Warning {
			problem("pipeline", e.Message)
		}
	}
	for _, w := range pl.Workflows {
		problem(w.Name, w.Error)
		for _, s := range w.Steps {
			name := w.Name + "/" + s.Name
			problem(name, s.Error)
			d.Steps = append(d.Steps, ci.Step{ID: s.ID, Name: name, State: stateOf(s.State), StartedAt: moment(s.Started), FinishedAt: moment(s.Finished)})
		}
	}
	return d
}
