package macp

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

// EventVersion is the version of a stored Event. One without a version counts as 1.
const EventVersion = 1

// EventType says what happened.
type EventType string

// The ten types of event.
const (
	TaskAssigned       EventType = "task.assigned"
	TaskStarted        EventType = "task.started"
	TaskCompleted      EventType = "task.completed"
	TaskFailed         EventType = "task.failed"
	TaskEscalated      EventType = "task.escalated"
	TaskGated          EventType = "task.gated"
	TaskRetryScheduled EventType = "task.retry.scheduled"
	CheckStarted       EventType = "rail.check.started"
	CheckPassed        EventType = "rail.check.passed"
	CheckFailed        EventType = "rail.check.failed"
)

// Event is one line of a task's story.
type Event struct {
	Version   int                       `json:"schema_version" view:"-"`
	ID        string                    `json:"event_id"`
	Timestamp time.Time                 `json:"timestamp" view:"column"`
	Type      EventType                 `json:"event_type" view:"column"`
	TaskID    string                    `json:"task_id" view:"column"`
	Status    Status                    `json:"status"`
	Source    string                    `json:"source"`
	Message   string                    `json:"message" view:"flex"`
	Metadata  map[string]jsontext.Value `json:"metadata"`
}

// NewEvent returns an event that happens now.
func NewEvent(kind EventType, taskID string, status Status, source, message string) Event {
	return Event{
		Version: EventVersion, ID: uuid.NewString(), Timestamp: time.Now().UTC(),
		Type: kind, TaskID: taskID, Status: status, Source: source, Message: message,
	}
}

// With returns e with the fields of a struct of plain data as its metadata.
func (e Event) With(metadata any) Event {
	raw, _ := json.Marshal(metadata) // plain data always marshals
	e.Metadata = nil
	_ = json.Unmarshal(raw, &e.Metadata)
	return e
}

const gateSource = "quality-gate"

// Started returns the event for the gate's start.
func (g Gate) Started(taskID string, revision Revision) Event {
	return NewEvent(CheckStarted, taskID, Gated, gateSource, g.Name()).With(revision)
}

// Ended returns the event for the gate's result.
func (g Gate) Ended(taskID string, result GateResult) Event {
	kind, message := CheckPassed, g.Name()
	if !result.Passed {
		kind, message = CheckFailed, message+": "+result.Reason
	}
	return NewEvent(kind, taskID, Gated, gateSource, message).With(struct {
		Revision
		Outcome  Outcome `json:"outcome"`
		ExitCode int     `json:"exit_code"`
	}{result.Revision, result.Outcome, result.ExitCode})
}

// Emitter records events.
type Emitter interface {
	Emit(ctx context.Context, event Event) error
}

// EventLog is events that can be read again.
type EventLog interface {
	Emitter
	// Read calls visit with each event, oldest first, and returns how many lines were no
	// events. With follow it goes on until ctx ends.
	Read(ctx context.Context, follow bool, visit func(Event) error) (skipped int, err error)
}
