package goal

import (
	"cmp"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
)

// Event is something that happened in Pi.
type Event struct {
	// Type is restore, command, context, report, turn_end, settled, idle or compact.
	Type   string `json:"type"`
	Memory Memory `json:"memory"`
	// Idle says that Pi has no run, retry, compaction or queued message.
	Idle bool `json:"idle"`

	// Entries holds every stored state of the session, and Current the active branch's last (restore).
	Entries []jsontext.Value `json:"entries"`
	Current jsontext.Value   `json:"current"`
	// Text is what follows /goal (command).
	Text string `json:"text"`
	// Report is the tool's input (report).
	Report Report `json:"report"`
	// Calls counts the turn's tool calls, and Failed says that its request failed (turn_end).
	Calls  int  `json:"calls"`
	Failed bool `json:"failed"`
	// Aborted says that the run was interrupted (settled).
	Aborted bool `json:"aborted"`
}

// Reply is what the extension must do.
type Reply struct {
	// Memory comes back with the next event.
	Memory Memory `json:"memory"`
	// Running is false while requests, turns and idleness need not be forwarded.
	Running bool `json:"running"`
	// Status is the text for the status bar.
	Status string `json:"status"`
	// Store is an entry to append to the session.
	Store *State `json:"store,omitzero"`
	// Notice and Warning are for the user.
	Notice  string `json:"notice,omitzero"`
	Warning string `json:"warning,omitzero"`
	// Contract is a hidden message for this request alone.
	Contract string `json:"contract,omitzero"`
	// Result answers the tool, and Refusal fails it.
	Result  string `json:"result,omitzero"`
	Refusal string `json:"refusal,omitzero"`
	// Continue is a message that starts another run.
	Continue string `json:"continue,omitzero"`
	// Defer asks for an idle event once Pi is idle.
	Defer bool `json:"defer,omitzero"`
	// Abort ends the current run.
	Abort bool `json:"abort,omitzero"`
}

// step is one event on its way to a reply.
type step struct {
	Reply
	event   Event
	state   *State
	secrets *redact.Masker
}

// Reduce answers one event. Besides what looks like a credential, it hides what secrets knows.
func Reduce(event Event, secrets *redact.Masker) (Reply, error) {
	s := &step{Reply: Reply{Memory: event.Memory}, event: event, secrets: secrets}
	s.state = &s.Memory.State
	handle := map[string]func(){
		"restore": s.restore, "command": s.command, "context": s.context, "report": s.report,
		"turn_end": s.endTurn, "settled": s.settle, "idle": s.idle, "compact": s.compact,
	}[event.Type]
	if handle == nil {
		return Reply{}, envelope.Invalid.New("goal.event", "the event's type is not known; run `mosaic install` to match the extension to this mosaic").At("type")
	}
	handle()
	if event.Type != "restore" && !reflect.DeepEqual(*s.state, event.Memory.State) {
		s.Store = s.state
	}
	s.Running, s.Status = s.state.Phase.running(), s.state.line()
	return s.Reply, nil
}

func (s *step) context() {
	if s.state.Phase.running() {
		s.Memory.Queued, s.Memory.Halt, s.Contract = false, "", s.state.contract()
	}
}

func (s *step) endTurn() {
	report := s.Memory.Pending
	if s.Memory.Pending = nil; !s.state.Phase.running() {
		return
	}
	s.state.Turns++
	switch {
	case s.event.Failed:
		s.Memory.Halt = "the request to the model failed" // unless Pi's own retry gets through
	case report != nil && s.event.Calls > 1:
		s.state.Phase, s.state.Reason = Active, "the last report was rejected, because it was not the only tool call of its turn"
	case report != nil:
		s.accept(*report)
	}
	if s.state.Phase.running() && s.state.Turns >= s.state.MaxTurns {
		s.stop(Exhausted, "the turn bound was reached")
		s.Abort = true
	}
}

func (s *step) settle() {
	if s.event.Aborted {
		// A manual compaction aborts the run too, and only a moment later can be told from Escape.
		s.Memory.Halt, s.Defer = cmp.Or(s.Memory.Halt, "the run was interrupted"), s.state.Phase.running()
		return
	}
	s.idle()
}

// idle starts the one continuation, if nothing else will make Pi go on.
func (s *step) idle() {
	switch {
	case !s.state.Phase.running():
	case !s.event.Idle:
		s.Defer = true
	case s.Memory.Halt != "":
		s.stop(Paused, s.Memory.Halt)
	case !s.Memory.Queued:
		s.Memory.Queued, s.Continue = true, s.state.continuation()
	}
}

// compact drops a provisional success: the evidence for it may be gone from the context.
func (s *step) compact() {
	if !s.state.Phase.open() {
		return
	}
	s.state.Compactions++
	if s.state.Phase == Verifying {
		s.state.Phase, s.state.Reason = Active, "the context was compacted, so verification starts again"
	}
	s.Memory.Queued, s.Memory.Halt, s.Defer = false, "", s.state.Phase.running()
}

func (s *step) stop(phase Phase, reason string) {
	s.state.Phase, s.state.Reason = phase, reason
	s.Memory = Memory{State: *s.state}
	s.Notice = s.state.describe()
}
