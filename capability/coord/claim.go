package coord

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/policy"
)

// DefaultLease is how long a claim lasts without a heartbeat.
const DefaultLease = time.Minute

// The codes that a worker acts on.
const (
	CodeNoneReady = "task.none_ready"
	CodeLeaseLost = "task.lease_lost"
)

// granted completes the spec of a write that takes a grant, also from a user.
func granted(spec capability.Spec) capability.Spec {
	access := spec.Access
	spec = brain.Writes(spec)
	spec.Access = access
	return spec
}

// SiteInput names a site.
type SiteInput struct {
	Site string `json:"site" role:"target" default:"local" validate:"max=64" help:"The site; local is mosaicd's own"`
}

// Canonicalize implements capability.Canonicalizer.
func (in *SiteInput) Canonicalize() error { return brain.CheckSite(&in.Site) }

// resolve returns the site's name, if the policy allows the running call under both of its spellings.
func (in SiteInput) resolve(ctx context.Context, d brain.Desk) (string, error) {
	site, err := d.Site(in.Site)
	if id := capability.Current(ctx).Spec.ID; err == nil && !d.Actor.Administers() {
		if decision := d.AskAt(id, site); !decision.Allowed && decision.Rule != "" {
			return "", envelope.Denied.New("policy.denied", "%s; ask an operator", decision.Reason)
		}
	}
	return site, err
}

// QueueInput selects ready tasks.
type QueueInput struct {
	SiteInput
	Mission  string `json:"mission" role:"argument" help:"Only the tasks of this mission"`
	Runnable bool   `json:"runnable" role:"argument" help:"Only tasks with a runtime or gates, as a worker wants them"`
}

// ready returns a site's ready tasks, oldest first, from its runnable queue, its plain one, or both.
func (in QueueInput) ready(s brain.Session, site string, runnable bool, limit int) (tasks []brain.Task, err error) {
	for _, kind := range []bool{true, false} {
		if kind && runnable || !kind && !in.Runnable {
			more, err := s.Tasks().List(brain.Filter{Viewer: s.Viewer(), Queue: brain.QueueOf(site, kind), Mission: in.Mission, OldestFirst: true, Limit: limit})
			if tasks = append(tasks, more...); err != nil {
				return nil, err
			}
		}
	}
	if len(tasks) == 0 {
		return nil, s.CheckFilter(brain.Filter{Mission: in.Mission})
	}
	slices.SortStableFunc(tasks, func(a, b brain.Task) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return tasks[:min(len(tasks), limit)], nil
}

// ReadyInput selects ready tasks, and says how long to wait for one.
type ReadyInput struct {
	QueueInput
	Patience time.Duration `json:"timeout" role:"argument" validate:"max=24h" help:"Wait up to this long for one"`
	capability.Page
}

// Wait implements capability.Waiter.
func (in ReadyInput) Wait() time.Duration { return in.Patience }

// TaskReady lists the tasks that can be claimed.
var TaskReady = capability.Define(brain.Reads(capability.Spec{
	ID: "coord.task.ready", Summary: "List the tasks that can be claimed now, oldest first",
	Examples: []string{"mosaic coord task ready", "mosaic coord task ready --timeout 10m"},
}), func(ctx context.Context, d brain.Desk, in ReadyInput) (capability.List[brain.Summary], error) {
	site, err := in.resolve(ctx, d)
	var tasks []brain.Task
	if err == nil {
		err = await(ctx, d, brain.TaskQueued, in.Patience, func() (_ bool, err error) {
			tasks, err = in.ready(d.Read(ctx), site, true, in.Max()+1)
			return len(tasks) > 0, err
		})
	}
	return capability.Peeked(brain.Summaries(tasks), in.Page), err
})

// ClaimInput asks for the oldest ready task.
type ClaimInput struct {
	QueueInput
	Seat string        `json:"seat" role:"argument" validate:"max=32" help:"The seat in which a worker runs it"`
	Term time.Duration `json:"term" role:"argument" default:"1m" validate:"min=100ms,max=24h" help:"How long the lease lasts after the claim, and after each heartbeat"`
}

// Claim is a lease, as its holder needs to know it.
type Claim struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Lease is the fencing token: every later call about the task must give it.
	Lease     string    `json:"lease"`
	ExpiresAt time.Time `json:"expires_at"`
	Attempt   int       `json:"attempt"`
}

func claimOf(t brain.Task) Claim { return Claim{t.ID, t.Title, t.Lease.ID, t.DueAt, t.Failures + 1} }

// TaskClaim leases a task.
var TaskClaim = capability.DefineWrite(granted(capability.Spec{
	ID: "coord.task.claim", Summary: "Take the oldest ready task, under a lease",
	Description: "Only a worker, who may call coord.task.report, gets a task with a runtime or gates. If none is ready, the verdict is failed.",
	Examples:    []string{"mosaic coord task claim --term 30m"},
}), func(ctx context.Context, w *capability.Write, d brain.Desk, in ClaimInput) (Claim, error) {
	site, err := in.resolve(ctx, d)
	if err != nil {
		return Claim{}, err
	}
	return brain.Creation[Claim]{
		Name: "claim a task", Find: findClaim,
		Make: func(s brain.Session, lease string) (Claim, error) { return in.Take(s, site, lease) },
	}.Once(ctx, w, d)
})

// Take is the transaction of TaskClaim: it puts a site's oldest ready task under a new lease.
func (in ClaimInput) Take(s brain.Session, site, lease string) (Claim, error) {
	worker := s.Ask(reportID, policy.Named, nil).Allowed
	tasks, err := in.ready(s, site, worker, 1)
	if err != nil || len(tasks) == 0 {
		return Claim{}, cmp.Or[error](err, envelope.Failed.New(CodeNoneReady, "no task that you may claim is ready; wait for one with `mosaic coord task ready --timeout 10m`"))
	}
	t := &tasks[0]
	t.Lease = &brain.Lease{ID: lease, Holder: s.Actor.String(), Seat: in.Seat, TermMs: in.Term.Milliseconds()}
	if !worker && s.Actor.Kind == policy.Seat {
		t.Lease.Seat = s.Actor.Name
	}
	t.Claims, t.DueAt = t.Claims+1, s.Now.Add(in.Term)
	return claimOf(*t), s.Announce(t, macp.Running, macp.TaskAssigned, "claimed for "+cmp.Or(t.Lease.Seat, t.Lease.Holder))
}

func findClaim(s brain.Session, lease string) (Claim, error) {
	running, err := s.Tasks().List(brain.Filter{Status: macp.Running, Brief: true, Limit: math.MaxInt32})
	if i := slices.IndexFunc(running, func(t brain.Task) bool { return t.Lease != nil && t.Lease.ID == lease }); i >= 0 {
		return claimOf(running[i]), nil
	}
	return Claim{}, cmp.Or(err, brain.ErrMissing)
}
