package brain

import (
	"time"

	"github.com/mosaicstack/mosaic/capability/macp"
)

// Keeping says whose a record is, and where it belongs.
type Keeping struct {
	// Owner is the actor that made it.
	Owner string `json:"owner"`
	// Audience is the user whose record it is, or Fleet. What is made in a project or a
	// mission has that one's audience.
	Audience string `json:"audience" view:"-"`
	// SharedWith names further actors who may see and change it, and all that is in it.
	SharedWith []string  `json:"shared_with,omitzero"`
	Project    string    `json:"project,omitzero"`
	Mission    string    `json:"mission,omitzero"`
	CreatedAt  time.Time `json:"created_at"`
	UpdatedAt  time.Time `json:"updated_at"`
}

// Project groups missions and tasks.
type Project struct {
	ID          string `json:"id" view:"column"`
	Title       string `json:"title" view:"flex"`
	Description string `json:"description,omitzero"`
	Keeping
}

// MissionStatus is where a mission stands.
type MissionStatus string

// The statuses of a mission. The last two are never stored: see [Mission.At].
const (
	Active    MissionStatus = "active"
	Paused    MissionStatus = "paused"
	Cancelled MissionStatus = "cancelled"
	// Completed says that every task is.
	Completed MissionStatus = "completed"
	// Stalled says that no task can go on until someone steps in.
	Stalled MissionStatus = "stalled"
)

// Mission is tasks that belong together, and work on one repository.
type Mission struct {
	ID          string        `json:"id" view:"column"`
	Status      MissionStatus `json:"status" view:"column"`
	Progress    Progress      `json:"progress" view:"column"`
	Title       string        `json:"title" view:"flex"`
	Description string        `json:"description,omitzero"`
	// QualityGates run for each of its tasks that goes to the workers, after the task's own.
	QualityGates []macp.Gate `json:"quality_gates,omitzero" view:"-"`
	Setting
	Keeping
}

// Setting is what a mission passes on to each of its tasks.
type Setting struct {
	Source
	RetryDelaySeconds int `json:"retry_delay_seconds,omitzero" role:"argument" view:"-" validate:"min=0,max=3600" help:"Pause before a second attempt; it doubles with each further one (default: 5)"`
}

// At returns m with its tasks' progress, and the status that follows from it.
func (m Mission) At(p Progress) Mission {
	switch m.Progress = p; {
	case m.Status == Cancelled || p.Total == 0:
	case p.Completed == p.Total:
		m.Status = Completed
	case m.Status == Active && p.Pending+p.Running == 0:
		m.Status = Stalled
	}
	return m
}

// Task is a MACP task with all that dispatch knows of it. In a mission, its id is the
// mission's, a dot, and its key.
type Task struct {
	macp.Task
	Keeping
	Setting
	// Site is where workers may claim it. It is empty until the task is dispatched.
	Site         string `json:"site,omitzero"`
	DispatchedBy string `json:"dispatched_by,omitzero"`
	// Paused is set while its mission is.
	Paused bool `json:"paused,omitzero"`
	// Dependencies counts those of DependsOn that have ended.
	Dependencies Tally `json:"dependencies" view:"-"`

	// Claims counts every lease, Failures the attempts that went wrong, and Losses the
	// leases that ran out. A retry by hand resets the last two.
	Claims   int    `json:"claims"`
	Failures int    `json:"failures"`
	Losses   int    `json:"losses"`
	Lease    *Lease `json:"lease,omitzero"`
	// LastLease is the one under which Result was reported.
	LastLease string `json:"last_lease,omitzero" view:"-"`
	// DueAt is when its lease runs out, its back-off ends, or its escalation is to be sent.
	DueAt time.Time `json:"due_at,omitzero"`
	// Reason says why its latest attempt did not complete it.
	Reason string           `json:"reason,omitzero"`
	Result *macp.TaskResult `json:"result,omitzero"`
}

// Lease is one worker's right to a task until the task's DueAt. Its ID is the fencing token.
type Lease struct {
	ID     string `json:"id"`
	Holder string `json:"holder"`
	// Seat is where the work runs.
	Seat   string `json:"seat,omitzero"`
	TermMs int64  `json:"term_ms" view:"-"`
	// Step counts the worker's reports, so that a repeated one is recognised.
	Step int `json:"step" view:"-"`
	// GateResults holds the judgements of Commit so far, in the order of the task's gates.
	Commit      string            `json:"commit,omitzero"`
	GateResults []macp.GateResult `json:"gate_results,omitzero" view:"-"`
}

// Event is a MACP event in mosaicd's store.
type Event struct {
	// Sequence rises with each event.
	Sequence int64 `json:"sequence"`
	macp.Event
	Mission string `json:"mission,omitzero"`
}
