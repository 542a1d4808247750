package coord

import (
	"cmp"
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

func tasksOf(s brain.Session, mission string) ([]brain.Task, error) {
	return s.Tasks().List(brain.Filter{Mission: mission, OldestFirst: true, Whole: true, Limit: brain.MaxTasks})
}

// changeMission applies change to a mission that the actor may see, and stores it.
func changeMission(ctx context.Context, d brain.Desk, id string, change func(brain.Session, *brain.Mission) error) (brain.Mission, error) {
	return brain.Write(ctx, d, func(s brain.Session) (brain.Mission, error) {
		m, err := s.Mission(id)
		if m.UpdatedAt = s.Now; err == nil {
			err = change(s, &m)
		}
		if err == nil {
			err = s.Missions().Put(m)
		}
		if err != nil {
			return m, err
		}
		return briefMission(s, id)
	})
}

// UpdateInput changes a mission.
type UpdateInput struct {
	brain.UpdateInput
	Status string `json:"status" role:"argument" validate:"omitempty,oneof=active paused cancelled" help:"As resume, pause and cancel do"`
}

// MissionUpdate changes a mission.
var MissionUpdate = capability.Define(brain.Writes(capability.Spec{
	ID: "coord.mission.update", Route: "PATCH /api/coord/missions/{id}", Summary: "Change or share a mission", Destructive: true,
	Examples: []string{"mosaic coord mission update 1a2b3c4d5e6f708192a3b4c5 --title 'Release 2.1'"},
}), func(ctx context.Context, d brain.Desk, in UpdateInput) (brain.Mission, error) {
	status := brain.MissionStatus(in.Status)
	if id := steerID(status); id != "" {
		if decision := d.Ask(id, capability.Current(ctx).Spec.Access, map[string]string{"id": in.ID}); !decision.Allowed || decision.NeedsApproval {
			return brain.Mission{}, envelope.Denied.New("policy.denied", "to set this status takes a call of %s; make that one", id).At("status")
		}
	}
	return changeMission(ctx, d, in.ID, func(s brain.Session, m *brain.Mission) error {
		if err := cmp.Or(in.Apply(&m.Title, &m.Description), s.Reshare(m.ID, &m.Keeping, in.Sharing)); err != nil {
			return err
		}
		return steer(s, m, cmp.Or(status, m.Status))
	})
})

// MissionPause keeps a mission's tasks from being claimed.
var MissionPause = steering(brain.Paused, capability.Spec{
	Summary: "Hand out no more of a mission's tasks", Description: "Those that workers have go on.",
	Examples: []string{"mosaic coord mission pause 1a2b3c4d5e6f708192a3b4c5"},
})

// MissionResume undoes MissionPause.
var MissionResume = steering(brain.Active, capability.Spec{
	Summary: "Hand out a paused mission's tasks again", Examples: []string{"mosaic coord mission resume 1a2b3c4d5e6f708192a3b4c5"},
})

// MissionCancel ends a mission.
var MissionCancel = steering(brain.Cancelled, capability.Spec{
	Summary: "Cancel a mission's unfinished tasks, for good", Description: "A worker that has one stops at its next heartbeat.", Destructive: true,
	Examples: []string{"mosaic coord mission cancel 1a2b3c4d5e6f708192a3b4c5"},
})

// steerID returns the capability that gives a mission a status, or "".
func steerID(to brain.MissionStatus) string {
	return map[brain.MissionStatus]string{brain.Active: "coord.mission.resume", brain.Paused: "coord.mission.pause", brain.Cancelled: "coord.mission.cancel"}[to]
}

func steering(to brain.MissionStatus, spec capability.Spec) capability.Capability[brain.IDInput, brain.Mission] {
	spec.ID = steerID(to)
	return capability.Define(brain.Writes(spec), func(ctx context.Context, d brain.Desk, in brain.IDInput) (brain.Mission, error) {
		return changeMission(ctx, d, in.ID, func(s brain.Session, m *brain.Mission) error { return steer(s, m, to) })
	})
}

func steer(s brain.Session, m *brain.Mission, to brain.MissionStatus) error {
	switch {
	case m.Status == to:
		return nil
	case m.Status == brain.Cancelled:
		return m.Over()
	case to == brain.Cancelled:
		progress, err := s.Progress(m.ID)
		if err != nil {
			return err
		}
		if m.At(progress).Status == brain.Completed {
			return envelope.Failed.New("mission.completed", "the mission has completed, so nothing is left to cancel; see its work with `mosaic coord mission view %s`", m.ID)
		}
	}
	m.Status = to
	tasks, err := tasksOf(s, m.ID)
	allowed := map[string]bool{"": true} // by site
	for i := 0; i < len(tasks) && err == nil; i++ {
		t := &tasks[i]
		if to == brain.Cancelled {
			err = s.Cancel(t.ID, "its mission was cancelled")
			continue
		}
		if to == brain.Active && t.Runnable() && !allowed[t.Site] {
			allowed[t.Site], err = true, s.MayDispatch(t.Site)
		}
		if t.Paused = to == brain.Paused; err == nil {
			err = s.Tasks().Put(*t)
		}
	}
	return err
}

// MissionDelete deletes a mission.
var MissionDelete = capability.Define(brain.Writes(capability.Spec{
	ID: "coord.mission.delete", Route: "DELETE /api/coord/missions/{id}", Summary: "Delete a mission that has ended, with its tasks", Destructive: true,
	Description: "Its events and its branches are kept.",
	Examples:    []string{"mosaic coord mission delete 1a2b3c4d5e6f708192a3b4c5"},
}), func(ctx context.Context, d brain.Desk, in brain.IDInput) (brain.Deleted, error) {
	return brain.Write(ctx, d, func(s brain.Session) (brain.Deleted, error) {
		m, err := s.Mission(in.ID)
		if err != nil {
			return brain.Deleted{}, err
		}
		tasks, err := tasksOf(s, m.ID)
		err = cmp.Or(s.MustOwn(m.Keeping), err)
		for i := 0; i < len(tasks) && err == nil; i++ {
			if !tasks[i].Status.Ended() {
				return brain.Deleted{}, envelope.Failed.New("mission.unfinished", "the task %s has not ended; first run `mosaic coord mission cancel %s`", tasks[i].ID, m.ID)
			}
			err = s.Tasks().Delete(tasks[i].ID)
		}
		if err == nil {
			err = s.Missions().Delete(m.ID)
		}
		return brain.Deleted{ID: m.ID, Deleted: true}, err
	})
})
