package brain

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// TaskUpdateInput changes a task.
type TaskUpdateInput struct {
	IDInput
	Edits
	Status string `json:"status" role:"argument" validate:"omitempty,oneof=pending running completed failed cancelled" help:"A new status; pending tries a task that has ended afresh"`
	Work
	RemoveDependency []string `json:"remove_dependency" role:"argument,commas" help:"Remove a dependency"`
	RemoveRuntime    bool     `json:"remove_runtime" role:"argument" help:"Take away its runtime and its command"`
	RemoveGates      bool     `json:"remove_gates" role:"argument" help:"Take away all its gates"`
	Sharing
}

// TaskUpdate changes a task.
var TaskUpdate = capability.Define(Writes(capability.Spec{
	ID: "brain.task.update", Route: "PATCH /api/brain/tasks/{id}", Summary: "Change, share, cancel or retry a task", Destructive: true,
	Description: "It cannot complete a task that has gates, nor change the gates of one that is dispatched to workers. " +
		"To change or retry a dispatched task takes the grant to dispatch it.",
	Examples: []string{"mosaic brain task update 1a2b3c4d5e6f708192a3b4c5 --status completed", "mosaic brain task update 1a2b3c4d5e6f708192a3b4c5.build --status pending --max-attempts 5"},
}), func(ctx context.Context, d Desk, in TaskUpdateInput) (Summary, error) {
	return Write(ctx, d, func(s Session) (Summary, error) {
		before, err := s.Task(in.ID)
		if err != nil {
			return Summary{}, err
		}
		t, err := in.edit(s, before)
		if err == nil {
			err = s.setStatus(before, &t, cmp.Or(macp.Status(in.Status), t.Status))
		}
		if t.Runnable() && !before.Runnable() && t.Site == "" {
			capability.Current(ctx).Note("task.undispatched", "no worker gets this task until someone runs `mosaic coord task dispatch %s`", t.ID)
		}
		return t.Summary(), err
	})
})

func (in TaskUpdateInput) edit(s Session, before Task) (Task, error) {
	t := before
	if err := cmp.Or(in.Apply(&t.Title, &t.Description), in.remove(s, &t), in.apply(&t), s.Reshare(t.ID, &t.Keeping, in.Sharing)); err != nil {
		return t, err
	}
	if !before.Runnable() {
		if err := s.addMissionsGates(&t); err != nil {
			return t, err
		}
	}
	if err := s.mayChange(before, t); err != nil || slices.Equal(before.DependsOn, t.DependsOn) {
		return t, err
	}
	if err := s.link(&t, before.DependsOn); err != nil {
		return t, err
	}
	return t, s.checkCycles(t)
}

// remove takes from t what is to go. A dependency that is gone already is no error, unless its name is no task's.
func (in TaskUpdateInput) remove(s Session, t *Task) error {
	if in.RemoveRuntime {
		t.Runtime, t.Command = "", ""
	}
	if in.RemoveGates {
		t.QualityGates = nil
	}
	ids := resolveAll(t.Mission, in.RemoveDependency)
	for i, id := range ids {
		if slices.Contains(t.DependsOn, id) {
			continue
		}
		if _, err := s.Task(id); envelope.StatusOf(err) == envelope.Failed {
			return envelope.Invalid.New("task.unknown_dependency", "the task does not depend on %.130q; `mosaic brain task view %s` shows its dependencies", in.RemoveDependency[i], t.ID).At("remove_dependency")
		}
	}
	t.DependsOn = amend(t.DependsOn, nil, ids)
	return nil
}

func (s Session) mayChange(before, after Task) error {
	switch {
	case reflect.DeepEqual(before.Task, after.Task):
		return nil
	case before.gatesFixed() && !slices.Equal(before.QualityGates, after.QualityGates):
		return envelope.Denied.New("task.gates_fixed", "the task has been dispatched or completed, so its gates stay as they are; cancel it, and create another")
	case before.Lease != nil:
		return errLeased()
	case before.Site != "":
		return s.MayDispatch(before.Site)
	}
	return nil
}

// gatesFixed reports whether the task has gone to workers, or someone has taken or done it.
func (t Task) gatesFixed() bool {
	return t.Site != "" && t.Runnable() || t.Claims > 0 || t.Status == macp.Completed
}

func errLeased() error {
	return envelope.Failed.New("task.leased", "a worker has this task; wait until it has ended, or cancel it with `mosaic brain task update --status cancelled`")
}

// setStatus stores t, with the status that someone gives it by hand.
func (s Session) setStatus(before Task, t *Task, to macp.Status) error {
	if to == t.Status {
		return s.Save(t)
	}
	if err := s.maySet(before, *t, to); err != nil {
		return err
	}
	t.Lease, t.DueAt, t.Reason = nil, time.Time{}, ""
	kind := macp.TaskFailed
	switch to {
	case macp.Pending:
		kind, t.Failures, t.Losses = macp.TaskRetryScheduled, 0, 0
	case macp.Running:
		kind = macp.TaskStarted
	case macp.Completed:
		kind, t.Result = macp.TaskCompleted, nil // an earlier attempt's commit is not what completed it
	default:
	}
	return s.Announce(t, to, kind, "set to "+string(to)+" by hand")
}

func (s Session) maySet(before, t Task, to macp.Status) error {
	switch starts := to == macp.Running || to == macp.Completed; {
	case starts && len(before.QualityGates)+len(t.QualityGates) > 0:
		return envelope.Denied.New("task.gated", "only its gates, run by a worker, complete this task; start one with `mosaic worker run`")
	case starts && !t.dependenciesMet():
		return envelope.Failed.New("task.blocked", "the task's dependencies have not ended as it needs; see `mosaic brain task view`")
	case to == macp.Cancelled:
		return nil
	case t.Lease != nil:
		return errLeased()
	}
	if t.Mission != "" {
		if m, err := s.Missions().Get(t.Mission); err != nil || m.Status == Cancelled {
			return cmp.Or(err, m.Over())
		}
	}
	if t.Site != "" && t.Runnable() {
		return s.MayDispatch(t.Site)
	}
	return nil
}

// TaskDelete deletes a task.
var TaskDelete = capability.Define(Writes(capability.Spec{
	ID: "brain.task.delete", Route: "DELETE /api/brain/tasks/{id}", Summary: "Delete a task that no worker has, and that nothing depends on", Destructive: true,
	Description: "Its events are kept.",
	Examples:    []string{"mosaic brain task delete 1a2b3c4d5e6f708192a3b4c5"},
}), func(ctx context.Context, d Desk, in IDInput) (Deleted, error) {
	return Write(ctx, d, func(s Session) (Deleted, error) {
		t, err := s.Task(in.ID)
		if err != nil {
			return Deleted{}, err
		}
		dependents, err := s.Dependents(t.ID)
		switch err = cmp.Or(s.MustOwn(t.Keeping), err); {
		case err != nil:
			return Deleted{}, err
		case t.Lease != nil:
			return Deleted{}, errLeased()
		case len(dependents) > 0:
			return Deleted{}, envelope.Failed.New("task.depended_on", "%s depends on this task; remove that with `mosaic brain task update --remove-dependency`, or cancel this one", dependents[0].ID)
		}
		return Deleted{t.ID, true}, s.Tasks().Delete(t.ID)
	})
})
