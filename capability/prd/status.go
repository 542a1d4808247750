package prd

import (
	"context"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/policy"
)

// StatusInput names a document, and perhaps the mission that was planned from it.
type StatusInput struct {
	FileInput
	Mission string `json:"mission" role:"argument" help:"Take each requirement's state from its task in the mission with this id"`
}

// Progress is where a document stands.
type Progress struct {
	Title string `json:"title"`
	// State is draft while Problems is above zero, then ready, and done when all requirements are.
	State        string     `json:"state"`
	Problems     int        `json:"problems"`
	Done         int        `json:"done"`
	Total        int        `json:"total"`
	Requirements []Standing `json:"requirements"`
}

// Standing is where a requirement stands.
type Standing struct {
	ID string `json:"id" view:"column"`
	// State is open, started, blocked or done, or the status of a task that is under way or has gone wrong.
	State     string   `json:"state" view:"column"`
	Met       int      `json:"met" view:"column"`
	Criteria  int      `json:"criteria" view:"column"`
	Checks    int      `json:"checks" view:"column"`
	BlockedBy []string `json:"blockedBy" view:"column"`
	Title     string   `json:"title" view:"flex"`
}

const done = "done"

// Status shows a document's progress.
var Status = capability.Define(capability.Spec{
	ID: "prd.status", Summary: "Show which requirements are done, open or blocked",
	Description: "A requirement is done when all its boxes are ticked, or with --mission when its task has completed.",
	Examples:    []string{"mosaic prd status", "mosaic prd status --mission 1a2b3c4d5e6f708192a3b4c5"},
	Effect:      capability.Read, Place: capability.OnSeat, Access: policy.Anyone,
}, func(ctx context.Context, desk Desk, in StatusInput) (Progress, error) {
	doc, err := desk.load(in.FileInput)
	tasks := map[string]macp.Status{}
	if err == nil && in.Mission != "" {
		err = desk.readTasks(ctx, in.Mission, tasks)
	}
	if err != nil {
		return Progress{}, err
	}
	progress := doc.Progress(tasks)
	if progress.Problems > 0 {
		capability.Current(ctx).Note("prd.draft", "the document is not complete; `mosaic prd validate` says what it lacks")
	}
	return progress, nil
})

func (d Desk) readTasks(ctx context.Context, mission string, into map[string]macp.Status) error {
	board, err := coord.MissionView.Call(ctx, d.Missions, coord.ViewInput{IDInput: brain.IDInput{ID: mission}})
	for _, card := range board.Data.Tasks {
		into[card.Key] = card.Status
	}
	return err
}

// Progress says where the document stands, given the statuses of its requirements' tasks, if it has any.
func (d Document) Progress(tasks map[string]macp.Status) Progress {
	p := Progress{Title: d.Title, State: "ready", Problems: len(d.Problems()), Total: len(d.Requirements)}
	byID := d.byID()
	isDone := func(id string) bool { return byID[id].Done() || tasks[id] == macp.Completed }
	for _, r := range d.Requirements {
		s := Standing{ID: r.ID, State: "open", Met: r.Met(), Criteria: len(r.Criteria), Checks: len(r.Checks), Title: r.Title}
		switch waiting := slices.DeleteFunc(slices.Clone(r.DependsOn), isDone); {
		case isDone(r.ID):
			s.State = done
			p.Done++
		case tasks[r.ID] != "" && tasks[r.ID] != macp.Pending:
			s.State = string(tasks[r.ID])
		case len(waiting) > 0:
			s.State, s.BlockedBy = "blocked", waiting
		case s.Met > 0:
			s.State = "started"
		}
		p.Requirements = append(p.Requirements, s)
	}
	if p.Problems > 0 {
		p.State = "draft"
	} else if p.Done == p.Total {
		p.State = done
	}
	return p
}
