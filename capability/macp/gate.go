package macp

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/redact"
)

// GateType says how a gate judges.
type GateType string

// The types of gate.
const (
	// Mechanical passes if its command exits with 0.
	Mechanical GateType = "mechanical"
	// AIReview passes if its command exits with 0 and prints a report without blockers.
	AIReview GateType = "ai-review"
	// CIPipeline passes if the commit's checks are green. It has no command.
	CIPipeline GateType = "ci-pipeline"
)

// FailOn says which findings fail a review.
type FailOn string

// The thresholds of a review.
const (
	OnBlocker FailOn = "blocker"
	OnAny     FailOn = "any"
)

// Gate is one check of a task's work. In JSON, a string stands for a mechanical gate's command.
type Gate struct {
	Command        string   `json:"command,omitzero" view:"flex"`
	Type           GateType `json:"type,omitzero" view:"column"`
	FailOn         FailOn   `json:"fail_on,omitzero"`
	TimeoutSeconds int      `json:"timeout_seconds,omitzero"`
}

// gateObject is a Gate without its methods.
type gateObject Gate

// UnmarshalJSONFrom reads either form.
func (g *Gate) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '"' {
		return json.UnmarshalDecode(dec, &g.Command)
	}
	return json.UnmarshalDecode(dec, (*gateObject)(g))
}

// UnmarshalJSON does the same for encoding/json.
func (g *Gate) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, g) }

// JSONSchema implements capability.Schemer.
func (Gate) JSONSchema() *jsonschema.Schema {
	object := capability.SchemaOf(reflect.TypeFor[gateObject]())
	enumerate(object.Properties["type"], Mechanical, AIReview, CIPipeline)
	enumerate(object.Properties["fail_on"], OnBlocker, OnAny)
	return &jsonschema.Schema{OneOf: []*jsonschema.Schema{{Type: "string", Description: "A mechanical gate's command"}, object}}
}

func (g *Gate) normalize(p *problems, path string) {
	keyword(p, path+"type", &g.Type, Mechanical, AIReview, CIPipeline)
	keyword(p, path+"fail_on", &g.FailOn, OnBlocker, OnAny)
	p.checkTimeout(path+"timeout_seconds", g.TimeoutSeconds)
	p.check(g.Type == CIPipeline || strings.TrimSpace(g.Command) != "", path+"command", "is required: an empty one would always pass")
	g.Command = strings.ReplaceAll(g.Command, "\r\n", "\n")
}

// Name returns what the gate is called in events, with credentials masked.
func (g Gate) Name() string { return redact.Patterns(cmp.Or(g.Command, string(g.Type))) }

// Outcome says how a gate ended.
type Outcome string

// The outcomes. Only the first passes.
const (
	GatePassed Outcome = "passed"
	// GateFailed ran, and found the work wanting.
	GateFailed Outcome = "failed"
	// GateTimedOut was ended, with all its processes.
	GateTimedOut Outcome = "timed_out"
	// GateNotRun gave no judgement: its command is missing, its report unreadable, or CI out of reach.
	GateNotRun Outcome = "not_run"
)

// GateResult is one gate's judgement.
type GateResult struct {
	Outcome Outcome  `json:"outcome" view:"column"`
	Type    GateType `json:"type" view:"column"`
	Command string   `json:"command" view:"flex"`
	Passed  bool     `json:"passed"`
	// ExitCode is -1 if no command exited by itself.
	ExitCode int `json:"exit_code"`
	// Reason says why it did not pass.
	Reason string `json:"reason,omitzero" view:"block"`
	// Output is the end of what the command printed, with credentials masked.
	Output   string `json:"output" view:"block"`
	Findings int    `json:"findings"`
	Blockers int    `json:"blockers"`
	Revision
	DurationMs int64 `json:"duration_ms"`
}

// Revision is the state of the work that a gate judged.
type Revision struct {
	// Commit is empty outside a git checkout.
	Commit string `json:"commit"`
	// Dirty says that tracked files differed from the commit, so a pass is not that commit's.
	Dirty bool `json:"dirty"`
}
