// Package coord runs missions: it hands ready tasks to workers under leases, accepts a task
// only when its gates have passed, retries, and escalates.
package coord

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// FileVersion is the version of a MissionFile. One without a version counts as 1.
const FileVersion = 1

// MissionFile is a mission as `mosaic coord mission import` reads it. Only Title and Tasks
// are required. A task's id is its name within the mission.
type MissionFile struct {
	Version     int    `json:"schema_version,omitzero"`
	Title       string `json:"title"`
	Description string `json:"description,omitzero"`
	brain.Source
	Runtime           string      `json:"runtime,omitzero" jsonschema:"For each task that has neither a runtime nor a command"`
	QualityGates      []macp.Gate `json:"quality_gates,omitzero" jsonschema:"Run after its own for every task that is not done by hand"`
	MaxAttempts       int         `json:"max_attempts,omitzero" jsonschema:"For each task that sets none"`
	RetryDelaySeconds int         `json:"retry_delay_seconds,omitzero" jsonschema:"The pause before a second attempt; it doubles with each further one"`
	Tasks             []macp.Task `json:"tasks"`
}

// Plan checks the file, and returns its tasks with the mission's defaults filled in. It
// names the problems of up to twenty tasks, or else an unknown dependency or a cycle.
func (f MissionFile) Plan() ([]macp.Task, error) {
	if err := f.normalize(); err != nil {
		return nil, err
	}
	tasks, ids, needs := slices.Clone(f.Tasks), make([]string, len(f.Tasks)), map[string][]string{}
	var problems []error
	for i := 0; i < len(tasks) && len(problems) < 20; i++ {
		err := f.complete(&tasks[i])
		if _, twice := needs[tasks[i].ID]; twice && err == nil {
			err = capability.Field{Name: "id"}.Invalid("is that of an earlier task; give each its own")
		}
		if ids[i], needs[tasks[i].ID] = tasks[i].ID, tasks[i].DependsOn; err != nil {
			problems = append(problems, locate(err, i, ids[i]))
		}
	}
	if len(problems) > 0 {
		return nil, envelope.Join(problems...)
	}
	return tasks, brain.CheckGraph(ids, func(id string) ([]string, error) {
		if next, ok := needs[id]; ok {
			return next, nil
		}
		return nil, brain.ErrMissing
	})
}

func (f *MissionFile) normalize() error {
	switch {
	case f.Version != 0 && f.Version != FileVersion:
		return capability.Field{Name: "schema_version"}.Invalid("must be 1; a later one needs a newer mosaic")
	case len(f.Tasks) == 0 || len(f.Tasks) > brain.MaxTasks:
		return capability.Field{Name: "tasks"}.Invalid(fmt.Sprintf("must hold 1 to %d tasks", brain.MaxTasks))
	case f.RetryDelaySeconds < 0 || f.RetryDelaySeconds > 3600:
		return capability.Field{Name: "retry_delay_seconds"}.Invalid("must be between 0 and 3600")
	}
	gates := macp.Task{ID: "gates", Title: "Gates", QualityGates: f.QualityGates} // no task may have them yet
	return envelope.Join(brain.CheckTitle(&f.Title), f.Canonicalize(), brain.CheckWork(&gates))
}

func (f MissionFile) complete(t *macp.Task) error {
	if t.Command == "" {
		t.Runtime = cmp.Or(t.Runtime, f.Runtime)
	}
	t.MaxAttempts = cmp.Or(t.MaxAttempts, f.MaxAttempts)
	if err := brain.CheckKey("id", t.ID); err != nil {
		return err
	}
	err := brain.CheckWork(t, f.QualityGates...)
	if err == nil && t.Status != macp.Pending {
		return capability.Field{Name: "status"}.Invalid("must be pending, or be left out")
	}
	return err
}

// locate says in which task of the file a problem is.
func locate(err error, index int, id string) error {
	var located []error
	for _, d := range envelope.Classify(err, envelope.Invalid).Diagnostics() {
		located = append(located, envelope.Invalid.New(d.Code, "tasks[%d] (%.64q): %s", index, id, d.Message).At(fmt.Sprintf("tasks[%d].%s", index, d.Field)))
	}
	return envelope.Join(located...)
}
