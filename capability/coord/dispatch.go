package coord

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// DispatchInput names a task or a mission, and the site that is to do it.
type DispatchInput struct {
	brain.IDInput
	SiteInput
}

// Dispatched says how many tasks went to a site.
type Dispatched struct {
	Site  string `json:"site"`
	Tasks int    `json:"tasks"`
}

// TaskDispatch hands tasks to a site's workers.
var TaskDispatch = capability.Define(granted(capability.Spec{
	ID: brain.DispatchID, Summary: "Hand a task that was held, or all of a mission's, to a site's workers",
	Description: "Its grant is also what a create, an import or an update needs to have commands run at that site.",
	Examples:    []string{"mosaic coord task dispatch 1a2b3c4d5e6f708192a3b4c5"},
}), func(ctx context.Context, d brain.Desk, in DispatchInput) (Dispatched, error) {
	site, err := in.resolve(ctx, d)
	if err != nil {
		return Dispatched{}, err
	}
	return brain.Write(ctx, d, func(s brain.Session) (Dispatched, error) {
		tasks, err := tasksNamed(s, in.ID)
		done := Dispatched{Site: site}
		for i := 0; i < len(tasks) && err == nil; i++ {
			t := &tasks[i]
			if t.Lease != nil || t.Status.Ended() {
				continue
			}
			if t.Site != "" && t.Site != site { // taking it from another site is that site's business too
				err = s.MayDispatch(t.Site)
			}
			if t.Site, t.DispatchedBy, done.Tasks = site, s.Actor.String(), done.Tasks+1; err == nil {
				err = s.Save(t)
			}
		}
		if err == nil && done.Tasks == 0 {
			err = envelope.Failed.New("task.not_pending", "no task here is pending; see `mosaic brain task list`")
		}
		return done, err
	})
})

// tasksNamed returns the tasks of the mission with this id, or else the one task.
func tasksNamed(s brain.Session, id string) ([]brain.Task, error) {
	if m, err := s.Mission(id); err == nil {
		return tasksOf(s, m.ID)
	}
	t, err := s.Task(id)
	return []brain.Task{t}, err
}
