package coord

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
)

// LeaseInput names a task, and the lease under which the caller has it.
type LeaseInput struct {
	brain.IDInput
	Lease string `json:"lease" role:"argument" validate:"required,max=128" help:"The lease that the claim returned"`
}

// fence refuses all but the holder of the task's present lease, while that lasts.
func (in LeaseInput) fence(s brain.Session, t brain.Task) error {
	if t.Lease == nil || t.Lease.ID != in.Lease || t.Lease.Holder != s.Actor.String() || !s.Now.Before(t.DueAt) {
		return envelope.Failed.New(CodeLeaseLost, "you do not hold this lease, or it has ended (the task is %s); stop working on the task", t.Status)
	}
	return nil
}

// held returns the task, if the caller holds it.
func (in LeaseInput) held(s brain.Session) (brain.Task, error) {
	t, err := s.Task(in.ID)
	if err == nil {
		err = in.fence(s, t)
	}
	return t, err
}

// renew applies change to a task that the caller holds, with its lease extended.
func (in LeaseInput) renew(ctx context.Context, d brain.Desk, change func(brain.Session, *brain.Task) error) (Claim, error) {
	return brain.Write(ctx, d, func(s brain.Session) (Claim, error) {
		t, err := in.held(s)
		if err != nil {
			return Claim{}, err
		}
		t.DueAt = s.Now.Add(time.Duration(t.Lease.TermMs) * time.Millisecond)
		return claimOf(t), change(s, &t)
	})
}

// TaskHeartbeat extends a lease.
var TaskHeartbeat = capability.Define(granted(capability.Spec{
	ID: "coord.task.heartbeat", Summary: "Extend your lease on a task by its term",
	Examples: []string{"mosaic coord task heartbeat 1a2b3c4d5e6f708192a3b4c5.build --lease 6f708192a3b4c51a2b3c4d5e"},
}), func(ctx context.Context, d brain.Desk, in LeaseInput) (Claim, error) {
	return in.renew(ctx, d, brain.Session.Save)
})

const reportID = "coord.task.report"

// The steps that a worker reports, in this order. The last two repeat for each gate.
const (
	Started     = "started"
	Gating      = "gating"
	GateStarted = "gate-started"
	GateEnded   = "gate-ended"
)

// ReportInput is a step of a worker's attempt.
type ReportInput struct {
	LeaseInput
	Step   string           `json:"step" role:"argument" validate:"required,oneof=started gating gate-started gate-ended" help:"What has happened"`
	Commit string           `json:"commit" role:"argument" help:"With gating: the commit that the gates judge"`
	Gate   int              `json:"gate" role:"argument" validate:"min=0,max=50" help:"The gate's place in the task, from 1"`
	Result *macp.GateResult `json:"result" role:"input" help:"With gate-ended: the gate's result, as JSON"`
}

// Canonicalize implements capability.Canonicalizer.
func (in *ReportInput) Canonicalize() error { return git.CanonicalSHA("commit", &in.Commit) }

// TaskReport records a step of an attempt.
var TaskReport = capability.Define(granted(capability.Spec{
	ID: reportID, Summary: "Record a worker's step, such as a gate's result", Access: policy.Named, NotATool: true,
	Description: "`mosaic worker run` makes this call. Whoever may make it is trusted to judge work, so no packaged lane has it, and no pattern grants it.",
	Examples:    []string{"mosaic coord task report 1a2b3c4d5e6f708192a3b4c5.build --lease 6f708192a3b4c51a2b3c4d5e --step started"},
}), func(ctx context.Context, d brain.Desk, in ReportInput) (Claim, error) {
	return in.renew(ctx, d, in.record)
})

// place returns the step's number within an attempt.
func (in ReportInput) place() int {
	return map[string]int{Started: 1, Gating: 2, GateStarted: 2*in.Gate + 1, GateEnded: 2*in.Gate + 2}[in.Step]
}

func (in ReportInput) record(s brain.Session, t *brain.Task) error {
	lease := t.Lease
	if s.Actor.Kind == policy.Seat && s.Actor.Name == lease.Seat {
		return envelope.Denied.New("task.own_work", "the seat that does the work cannot judge it; let an operator run `mosaic worker run`")
	}
	if in.Step == Gating && in.Commit != lease.Commit { // no pass carries over to another commit
		lease.Step, lease.Commit, lease.GateResults = 1, in.Commit, nil
	}
	if err := in.check(*t); err != nil {
		return err
	}
	if in.place() <= lease.Step {
		return s.Save(t) // it is repeated
	}
	switch lease.Step = in.place(); in.Step {
	case Started:
		return s.Announce(t, macp.Running, macp.TaskStarted, "the work has started")
	case Gating:
		return s.Announce(t, macp.Gated, macp.TaskGated, "the gates judge "+in.Commit)
	}
	gate := t.QualityGates[in.Gate-1]
	event := gate.Started(t.ID, macp.Revision{Commit: lease.Commit})
	if in.Step == GateEnded {
		lease.GateResults, event = append(lease.GateResults, *in.Result), gate.Ended(t.ID, *in.Result)
	}
	if err := s.Save(t); err != nil {
		return err
	}
	return s.Append(*t, event)
}

func (in ReportInput) check(t brain.Task) error {
	invalid := func(field, rule string) error { return capability.Field{Name: field}.Invalid(rule) }
	switch {
	case in.Step == Gating && in.Commit == "":
		return invalid("commit", "is required: gates judge a commit")
	case in.Step == Started || in.Step == Gating:
		return nil
	case t.Lease.Commit == "":
		return invalid("step", "must first be gating, with the commit")
	case in.Gate < 1 || in.Gate > min(len(t.QualityGates), len(t.Lease.GateResults)+1):
		return invalid("gate", "must be the next of the task's gates, counted from 1")
	case in.Step == GateStarted:
		return nil
	}
	gate, r := t.QualityGates[in.Gate-1], in.Result
	switch {
	case r == nil || r.Type != gate.Type || r.Command != redact.Patterns(gate.Command) || r.Passed != (r.Outcome == macp.GatePassed):
		return invalid("result", "must be a result of that gate")
	case r.Commit != t.Lease.Commit || r.Dirty:
		return invalid("result", "must have judged a clean checkout of the commit that was reported with gating")
	}
	return nil
}
