// Package goal keeps an agent working until it has twice reported one goal achieved.
// It is a pure reducer: Pi's extension forwards each event with the reducer's memory, and
// carries out the reply. Completion is the model's word with evidence, and no proof.
package goal

import "fmt"

// SchemaVersion is the version of a stored State.
const SchemaVersion = 1

// Phase says where a goal stands. The zero value means that there is none.
type Phase string

// The phases.
const (
	Active Phase = "active"
	// Verifying follows a first report of achievement.
	Verifying Phase = "verifying"
	Paused    Phase = "paused"
	Blocked   Phase = "blocked"
	// Exhausted means that the turn bound was reached.
	Exhausted Phase = "exhausted"
	Achieved  Phase = "achieved"
	Cancelled Phase = "cancelled"
)

func (p Phase) running() bool { return p == Active || p == Verifying }

func (p Phase) resumable() bool { return p == Paused || p == Blocked || p == Exhausted }

func (p Phase) open() bool { return p.running() || p.resumable() }

// State is a branch's goal, as a session entry stores it. All of its text is redacted.
type State struct {
	SchemaVersion int    `json:"schemaVersion"`
	Goal          string `json:"goal"`
	Phase         Phase  `json:"phase"`
	Turns         int    `json:"turns"`
	MaxTurns      int    `json:"maxTurns"`
	Compactions   int    `json:"compactions"`
	// Last is the newest report that was accepted, and Repeats how often in a row it has come.
	Last        Report `json:"last,omitzero"`
	Fingerprint string `json:"fingerprint,omitzero"`
	Repeats     int    `json:"repeats,omitzero"`
	// Reason says why the goal stopped, or what set it back.
	Reason string `json:"reason,omitzero"`
}

// Report is the input of the tool mosaic_goal_report.
type Report struct {
	// Status is continue, achieved or blocked.
	Status   string   `json:"status"`
	Summary  string   `json:"summary"`
	Evidence []string `json:"evidence,omitempty"`
	NextStep string   `json:"nextStep,omitzero"`
}

// Memory is all that the reducer knows between events. Only State outlives the process.
type Memory struct {
	State State `json:"state,omitzero"`
	// Pending is this turn's report, which counts once the turn's other calls are known.
	Pending *Report `json:"pending,omitzero"`
	// Queued says that a continuation was sent and has not begun.
	Queued bool `json:"queued,omitzero"`
	// Halt is why the goal will pause when Pi is next idle.
	Halt string `json:"halt,omitzero"`
	// Tainted says that the session stores a credential.
	Tainted bool `json:"tainted,omitzero"`
}

// line is the state in a status bar.
func (s State) line() string {
	if s.Phase == "" || s.Phase == Cancelled {
		return ""
	}
	return fmt.Sprintf("goal %s, turn %d of %d", s.Phase, s.Turns, s.MaxTurns)
}
