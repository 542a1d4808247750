package macp

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// Workplace is the caller's folder, as the capabilities need it.
type Workplace struct {
	Runner Runner
	// Log opens the events in a file.
	Log func(path string) EventLog
}

// TaskInput is a task file.
type TaskInput struct {
	Task Task `json:"task" role:"input" validate:"required" help:"The task, as JSON"`
}

// RunInput is a task whose gates are to run.
type RunInput struct {
	TaskInput
	Events string `json:"events" role:"argument" help:"Append each gate's start and end to this NDJSON file"`
}

// GateRun runs a task's gates.
var GateRun = capability.Define(capability.Spec{
	ID: "gate.run", Summary: "Run a task's quality gates in the current folder",
	Description: "Every gate runs, also after one has failed. The commands run as you, with no sandbox. The verdict is failed unless all pass.",
	Examples:    []string{"mosaic gate run --input task.json --events events.ndjson"},
	Effect:      capability.BoundedMutation, Idempotency: capability.ProviderNative,
	Place: capability.OnSeat, Access: policy.Anyone, NotATool: true, Timeout: 24 * time.Hour,
}, func(ctx context.Context, place Workplace, in RunInput) (Report, error) {
	if in.Events != "" {
		place.Runner.Events = place.Log(in.Events)
	}
	report, err := place.Runner.Run(ctx, in.Task)
	failed := slices.DeleteFunc(slices.Clone(report.GateResults), func(r GateResult) bool { return r.Passed })
	switch {
	case err != nil && len(report.GateResults) == 0:
		return report, err
	case err != nil:
		return report, envelope.Failed.New("gate.stopped", "not every gate was run and recorded: %w", err).WithData()
	case len(failed) > 0:
		return report, envelope.Failed.New("gate.failed", "%d of %d gates did not pass", len(failed), len(report.GateResults)).WithData()
	case len(report.GateResults) == 0:
		capability.Current(ctx).Note("gate.none", "the task has no quality_gates, so nothing was checked")
	}
	return report, nil
})

// Checked describes a task that is valid.
type Checked struct {
	ID    string `json:"id"`
	Valid bool   `json:"valid"`
	Gates int    `json:"gates"`
}

// TaskValidate checks a task file.
var TaskValidate = capability.Define(capability.Spec{
	ID: "task.validate", Summary: "Check a task file, and run nothing", Examples: []string{"mosaic task validate --input task.json"},
	Effect: capability.Read, Place: capability.OnSeat, Access: policy.Anyone,
}, func(_ context.Context, _ capability.None, in TaskInput) (Checked, error) {
	return Checked{in.Task.ID, true, len(in.Task.QualityGates)}, in.Task.Normalize()
})

// ListInput selects events.
type ListInput struct {
	Events string `json:"events" role:"argument" validate:"required" help:"The NDJSON file"`
	Task   string `json:"task" role:"argument" help:"Only the events of the task with this id"`
	capability.Following
	capability.Page
}

// EventList reads a file of events.
var EventList = capability.Define(capability.Spec{
	ID: "event.list", Summary: "List the latest events in a file, oldest first",
	Examples: []string{"mosaic event list --events events.ndjson --follow"},
	Effect:   capability.Read, Place: capability.OnSeat, Access: policy.Anyone, Streams: reflect.TypeFor[Event](),
}, func(ctx context.Context, place Workplace, in ListInput) (capability.List[Event], error) {
	var latest []Event
	total := 0
	skipped, err := place.Log(in.Events).Read(ctx, in.Follow, func(e Event) error {
		switch {
		case in.Task != "" && e.TaskID != in.Task:
		case in.Follow:
			return capability.Emit(ctx, e)
		default:
			latest, total = append(latest[max(len(latest)+1-in.Max(), 0):], e), total+1
		}
		return nil
	})
	if skipped > 0 {
		capability.Current(ctx).Note("event.skipped", "%d lines are torn or are no events, and were skipped", skipped)
	}
	return capability.List[Event]{Items: latest, Total: &total, Truncated: total > len(latest)}, err
})

// CheckInput names a model provider.
type CheckInput struct {
	Provider       string `json:"provider" role:"target,positional" validate:"required,oneof=anthropic openai zai" help:"The model provider"`
	ProviderKeyEnv string `json:"providerKeyEnv" role:"argument" help:"Look for this variable instead, as a task's credentials.provider_key_env does"`
}

// CredentialCheck says where a provider's key would come from.
var CredentialCheck = capability.Define(capability.Spec{
	ID: "credential.check", Summary: "Say where a model provider's key is found, without showing it",
	Description: "It looks in mosaic's credential file, then in OpenClaw's configuration, then in the environment.",
	Examples:    []string{"mosaic credential check anthropic"},
	Effect:      capability.Read, Place: capability.OnSeat, Access: policy.Anyone,
}, func(ctx context.Context, resolver *registry.Resolver, in CheckInput) (Credential, error) {
	credential, warnings, err := ResolveCredential(resolver.Host, in.Provider, TaskCredentials{in.ProviderKeyEnv})
	capability.Current(ctx).Add(warnings...)
	return credential, err
})

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups: map[string]string{
		"gate": "Check a task's work", "task": "Work with task files", "event": "Read what happened to tasks", "credential": "Find model providers' keys",
	},
	Capabilities: []capability.Entry{GateRun, TaskValidate, EventList, CredentialCheck},
}
