package coord

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// smallMission is the most tasks of a mission that is shown whole, whatever the limit.
const smallMission = 30

// ColumnsInput selects the tasks of a board.
type ColumnsInput struct {
	Mission string `json:"mission" role:"argument" help:"Only the tasks of this mission"`
	Project string `json:"project" role:"argument" help:"Only the tasks of this project"`
	Limit   int    `json:"limit" role:"argument" default:"8" validate:"min=1,max=500" help:"Most tasks of each status"`
}

// Column is some of the tasks with one status.
type Column struct {
	Status macp.Status     `json:"status"`
	Tasks  []brain.Summary `json:"tasks"`
	// Truncated says that more have it.
	Truncated bool `json:"truncated"`
}

// Columns is a board. It leaves out a status that no task has.
type Columns struct {
	// Mission is the one that was asked for, with the progress of all its tasks.
	Mission *brain.Mission `json:"mission,omitzero"`
	Columns []Column       `json:"columns"`
}

// TaskBoard shows a few tasks of each status, however many there are.
var TaskBoard = capability.Define(brain.Reads(capability.Spec{
	ID: "coord.task.board", Summary: "Show a few tasks of each status",
	Description: "Those are the oldest of the pending ones, and otherwise the newest. A mission of up to 30 tasks is shown whole.",
	Examples:    []string{"mosaic coord task board --mission 1a2b3c4d5e6f708192a3b4c5"},
}), func(ctx context.Context, d brain.Desk, in ColumnsInput) (board Columns, err error) {
	s := d.Read(ctx)
	if in.Mission != "" {
		if board.Mission, err = withProgress(s, in.Mission); err != nil {
			return Columns{}, err
		}
		if board.Mission.Progress.Total <= smallMission {
			in.Limit = smallMission
		}
	}
	for _, status := range []macp.Status{macp.Pending, macp.Running, macp.Gated, macp.Escalated, macp.Failed, macp.Completed, macp.Cancelled} {
		tasks, err := s.Tasks().List(brain.Filter{
			Viewer: d.Viewer(), Mission: in.Mission, Project: in.Project, Status: status, OldestFirst: status == macp.Pending, Brief: true, Limit: in.Limit + 1,
		})
		if err != nil {
			return Columns{}, err
		}
		if len(tasks) > 0 {
			board.Columns = append(board.Columns, Column{status, brain.Summaries(tasks[:min(len(tasks), in.Limit)]), len(tasks) > in.Limit})
		}
	}
	return board, nil
})

func withProgress(s brain.Session, id string) (*brain.Mission, error) {
	m, err := s.Mission(id)
	if err != nil {
		return nil, err
	}
	progress, err := s.Progress(id)
	return new(m.At(progress)), err
}
