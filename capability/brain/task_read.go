package brain

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// ListInput selects tasks.
type ListInput struct {
	Project string `json:"project" role:"argument" help:"Only the tasks of this project"`
	Mission string `json:"mission" role:"argument" help:"Only the tasks of this mission"`
	Status  string `json:"status" role:"argument" validate:"omitempty,oneof=pending running gated completed failed escalated cancelled" help:"Only the tasks with this status"`
	capability.Page
}

// TaskList lists tasks.
var TaskList = capability.Define(Reads(capability.Spec{
	ID: "brain.task.list", Route: "GET /api/brain/tasks", Summary: "List tasks, newest first",
	Examples: []string{"mosaic brain task list", "mosaic brain task list --status escalated"},
}), func(ctx context.Context, d Desk, in ListInput) (capability.List[Summary], error) {
	s, filter := d.Read(ctx), Filter{Viewer: d.Viewer(), Project: in.Project, Mission: in.Mission, Status: macp.Status(in.Status), Brief: true, Limit: in.Max() + 1}
	tasks, err := s.Tasks().List(filter)
	if err == nil && len(tasks) == 0 {
		err = s.CheckFilter(filter)
	}
	return capability.Peeked(Summaries(tasks), in.Page), err
})

// Detail is a whole task.
type Detail struct {
	Task
	// State is as in Summary.
	State string `json:"state"`
}

// TaskView shows a task.
var TaskView = capability.Define(Reads(capability.Spec{
	ID: "brain.task.view", Route: "GET /api/brain/tasks/{id}", Summary: "Show a task, with the result of its latest attempt",
	Examples: []string{"mosaic brain task view 1a2b3c4d5e6f708192a3b4c5.build"},
}), func(ctx context.Context, d Desk, in IDInput) (Detail, error) {
	t, err := d.Read(ctx).Task(in.ID)
	return Detail{t, t.State()}, err
})
