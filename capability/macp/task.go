// Package macp is the protocol by which a task is handed to an agent and checked: tasks,
// quality gates, events, and the keys of model providers. It needs no daemon.
//
//	runner := macp.Runner{Shell: shell.Shell{Dir: dir}, Events: eventlog.File(path)}
//	report, err := runner.Run(ctx, task)
package macp

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// Status is where a task stands.
type Status string

// The statuses of a task.
const (
	Pending   Status = "pending"
	Running   Status = "running"
	Gated     Status = "gated"
	Completed Status = "completed"
	Failed    Status = "failed"
	Escalated Status = "escalated"
	Cancelled Status = "cancelled"
)

// Ended reports whether nothing more happens to a task unless someone steps in.
func (s Status) Ended() bool { return s != Pending && s != Running && s != Gated }

// DependencyPolicy says which of a task's dependencies must have ended, and how.
type DependencyPolicy string

// The policies: all completed (the default), any one completed, or all ended in any way.
const (
	All         DependencyPolicy = "all"
	Any         DependencyPolicy = "any"
	AllTerminal DependencyPolicy = "all_terminal"
)

// Task is a piece of work. Only ID and Title are required.
type Task struct {
	Schema          string                    `json:"$schema,omitzero"`
	ID              string                    `json:"id"`
	Title           string                    `json:"title"`
	Description     string                    `json:"description,omitzero" view:"block"`
	Status          Status                    `json:"status,omitzero"`
	Dispatch        string                    `json:"dispatch,omitzero" jsonschema:"How the task is handed over"`
	Runtime         string                    `json:"runtime,omitzero" jsonschema:"What does the work"`
	Command         string                    `json:"command,omitzero"`
	DependsOn       []string                  `json:"depends_on,omitzero"`
	DependsOnPolicy DependencyPolicy          `json:"depends_on_policy,omitzero"`
	QualityGates    []Gate                    `json:"quality_gates,omitzero"`
	TimeoutSeconds  int                       `json:"timeout_seconds,omitzero" jsonschema:"Bounds the runtime, and each gate that has no timeout of its own"`
	MaxAttempts     int                       `json:"max_attempts,omitzero"`
	Credentials     TaskCredentials           `json:"credentials,omitzero"`
	Metadata        map[string]jsontext.Value `json:"metadata,omitzero" jsonschema:"Anything else; other unknown keys are refused"`
}

// TaskCredentials adjusts how a task's model key is found.
type TaskCredentials struct {
	ProviderKeyEnv string `json:"provider_key_env,omitzero" jsonschema:"The variable that holds the key, in place of the provider's usual one"`
}

// TaskResult is how a task ended.
type TaskResult struct {
	TaskID       string       `json:"task_id"`
	Status       Status       `json:"status"`
	CompletedAt  time.Time    `json:"completed_at"`
	ExitCode     int          `json:"exit_code"`
	GateResults  []GateResult `json:"gate_results"`
	FilesChanged []string     `json:"files_changed"`
	// FilesOmitted counts the changed paths that FilesChanged has no room for.
	FilesOmitted int `json:"files_omitted,omitzero"`
	// Commit is the work, and Branch where it is kept.
	Commit string `json:"commit,omitzero"`
	Branch string `json:"branch,omitzero"`
	// Output is the end of what the runtime printed, with credentials masked.
	Output string `json:"output,omitzero" view:"block"`
}

// maxTimeoutSeconds is a day.
const maxTimeoutSeconds = 24 * 60 * 60

// ParseTask reads a task file, and checks it.
func ParseTask(data []byte) (task Task, err error) {
	if err := textfile.JSON(data, &task); err != nil {
		return task, envelope.Invalid.New("task.invalid", "the task: %w", err)
	}
	err = task.Normalize()
	return task, err
}

// Normalize fills in the defaults, lowers the case of keywords, and reports every problem.
func (t *Task) Normalize() error {
	var p problems
	p.check(envelope.ValidID(t.ID), "id", "must be "+envelope.IDRule)
	p.check(strings.TrimSpace(t.Title) != "", "title", "is required")
	keyword(&p, "status", &t.Status, Pending, Running, Gated, Completed, Failed, Escalated, Cancelled)
	keyword(&p, "depends_on_policy", &t.DependsOnPolicy, All, Any, AllTerminal)
	p.check(!slices.Contains(t.DependsOn, t.ID), "depends_on", "must not hold the task's own id")
	p.check(t.MaxAttempts >= 0, "max_attempts", "must not be negative")
	p.checkTimeout("timeout_seconds", t.TimeoutSeconds)
	p.check(validVariable(t.Credentials.ProviderKeyEnv), "credentials.provider_key_env", variableRule)
	t.QualityGates = slices.Clone(t.QualityGates)
	for i := range t.QualityGates {
		t.QualityGates[i].normalize(&p, fmt.Sprintf("quality_gates[%d].", i))
	}
	return envelope.Join(p...)
}

type problems []error

func (p *problems) check(ok bool, field, rule string) {
	if !ok {
		*p = append(*p, envelope.Invalid.New("task.invalid", "%s %s", field, rule).At(field))
	}
}

func (p *problems) checkTimeout(field string, seconds int) {
	p.check(seconds >= 0 && seconds <= maxTimeoutSeconds, field, fmt.Sprint("must be between 0 and ", maxTimeoutSeconds))
}

// keyword brings a value into its one spelling. The first choice is the default.
func keyword[T ~string](p *problems, field string, value *T, choices ...T) {
	if *value = T(strings.ToLower(strings.TrimSpace(string(*value)))); *value == "" {
		*value = choices[0]
	}
	p.check(slices.Contains(choices, *value), field, fmt.Sprintf("must be one of %q", choices))
}

// TaskSchema returns the JSON Schema of a task file.
func TaskSchema() []byte {
	schema := capability.SchemaOf(reflect.TypeFor[Task]())
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "MACP task"
	enumerate(schema.Properties["status"], Pending, Running, Gated, Completed, Failed, Escalated, Cancelled)
	enumerate(schema.Properties["depends_on_policy"], All, Any, AllTerminal)
	text, _ := json.Marshal(schema, jsontext.WithIndent("  ")) // a generated schema always marshals
	return append(text, '\n')
}

func enumerate[T ~string](schema *jsonschema.Schema, choices ...T) {
	for _, choice := range choices {
		schema.Enum = append(schema.Enum, string(choice))
	}
}
