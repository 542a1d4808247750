// Package hook answers a harness's hook events. Before a shell command it steers the agent
// from tea, curl and the legacy scripts to mosaic; at other events it hands over mail.
// It guides an agent that means well. Only a seat confines one that does not.
package hook

import (
	"context"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/harness"
	"github.com/mosaicstack/mosaic/registry"
)

// The limits on input, in bytes.
const (
	maxEvent   = 64 << 20
	maxCommand = 1 << 20
)

// Event is the part of a hook's input that matters here.
type Event struct {
	Name    string `json:"hook_event_name"`
	Session string `json:"session_id"`
	// Agent is set within a subagent.
	Agent string         `json:"agent_id"`
	Dir   string         `json:"cwd"`
	Tool  string         `json:"tool_name"`
	Input jsontext.Value `json:"tool_input"`
	// Prolonged says that a Stop hook has kept this run going already.
	Prolonged bool `json:"stop_hook_active"`
}

// Answer is a hook's output. The zero value has no opinion, and is not printed.
type Answer struct {
	// Decision "block" keeps an agent from stopping, and Reason says why.
	Decision string   `json:"decision,omitzero"`
	Reason   string   `json:"reason,omitzero"`
	Specific Specific `json:"hookSpecificOutput,omitzero"`
}

// Specific is the part of an Answer that depends on the event.
type Specific struct {
	Event            string `json:"hookEventName"`
	Permission       string `json:"permissionDecision,omitzero"`
	PermissionReason string `json:"permissionDecisionReason,omitzero"`
	Context          string `json:"additionalContext,omitzero"`
}

// Machine is what the hook needs of the caller's files.
type Machine interface {
	// Resolve returns a path without its links, or "" if nothing is there.
	Resolve(path string) string
	// Write replaces a file in one step.
	Write(path string, data []byte) error
}

// Hook answers events.
type Hook struct {
	Resolver *registry.Resolver
	Catalog  capability.Catalog
	Invoker  capability.Invoker
	Machine  Machine
}

// Answer reads one event and answers it. After an error the caller must block the tool call.
func (h Hook) Answer(ctx context.Context, input io.Reader) (Answer, error) {
	var e Event
	if json.UnmarshalRead(io.LimitReader(input, maxEvent), &e, jsontext.AllowInvalidUTF8(true)) != nil || e.Name == "" {
		return Answer{}, envelope.Invalid.New("hook.input", "the input must be one hook event, as JSON of at most 64 MiB; `mosaic harness policy generate` installs this hook")
	}
	switch e.Name {
	case harness.PreToolUse:
		return h.guard(e)
	case harness.SessionStart, harness.UserPromptSubmit, harness.PostToolUse, harness.Stop:
		return h.deliver(ctx, e), nil
	}
	return Answer{}, nil
}

func (h Hook) guard(e Event) (Answer, error) {
	if e.Tool != "Bash" {
		return Answer{}, nil
	}
	var input struct {
		Command *string `json:"command"`
	}
	if json.Unmarshal(e.Input, &input, jsontext.AllowInvalidUTF8(true)) != nil || input.Command == nil || len(*input.Command) > maxCommand {
		return Answer{}, envelope.Invalid.New("hook.input", "the command must be text of at most 1 MiB; put long text in a file")
	}
	s := &script{Hook: h, dir: e.Dir, variables: map[string]string{}}
	if s.check(*input.Command); s.err != nil || s.objection == "" {
		return Answer{}, s.err
	}
	return Answer{Specific: Specific{Event: harness.PreToolUse, Permission: "deny", PermissionReason: s.objection}}, nil
}
