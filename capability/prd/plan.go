package prd

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/rails"
	"github.com/mosaicstack/mosaic/policy"
)

// PlanInput names a document, and what its mission needs besides.
type PlanInput struct {
	FileInput
	Output  string `json:"output" role:"argument" default:"mission.json" help:"The mission file to write"`
	Runtime string `json:"runtime" role:"argument" default:"claude" validate:"oneof=claude codex pi" help:"The agent that does each requirement which has no command"`
	brain.Source
	NoRails bool `json:"noRails" role:"argument" help:"Do not add the project's rails to each task's gates"`
	Force   bool `json:"force" role:"argument" help:"Replace a mission file that differs"`
}

// Planned says what Plan wrote.
type Planned struct {
	Path string `json:"path"`
	// Repo is absent if the tasks work on the worker's own repository.
	Repo  string `json:"repo,omitzero"`
	Tasks int    `json:"tasks"`
	// Rails counts the gates that run for every task.
	Rails int `json:"rails"`
	// Done holds the ids of the requirements that are left out, because all their boxes are ticked.
	Done []string `json:"done"`
	Next string   `json:"next"`
}

// Plan writes a document's mission.
var Plan = capability.Define(capability.Spec{
	ID: "prd.plan", Summary: "Turn a document's requirements into a mission file",
	Description: "Each requirement that is not done becomes a task, with its checks and the project's rails as its gates. " +
		"If there are several, a last task merges their work and repeats all checks. The repository is the declared one, unless --repo names another. " +
		"Nothing runs until you import the file.",
	Examples: []string{"mosaic prd plan", "mosaic prd plan docs/export.md --repo acme/widgets --runtime codex --output export.json"},
	Effect:   capability.BoundedMutation, Idempotency: capability.ProviderNative, Destructive: true,
	Place: capability.OnSeat, Access: policy.Anyone, NotATool: true,
}, func(ctx context.Context, desk Desk, in PlanInput) (Planned, error) {
	doc, err := desk.load(in.FileInput)
	if err == nil {
		err = envelope.Join(doc.verdict(in.File), doc.fitsMission())
	}
	if err != nil {
		return Planned{}, err
	}
	mission, left := doc.Mission()
	if len(mission.Tasks) == 0 {
		return Planned{}, envelope.Failed.New("prd.done", "every requirement's boxes are ticked, so there is nothing to plan")
	}
	mission.Runtime = in.Runtime
	if mission.Source, err = desk.source(ctx, in.Source); err != nil {
		return Planned{}, err
	}
	if !in.NoRails {
		if err := desk.addRails(&mission); err != nil {
			return Planned{}, err
		}
	}
	noteUngated(ctx, mission)
	join(ctx, &mission)
	return Planned{in.Output, mission.Repo, len(mission.Tasks), len(mission.QualityGates), left, "mosaic coord mission import --input " + in.Output}, desk.write(mission, in)
})

// source fills in the declared repository, and says so if the tasks will have none on a forge.
func (d Desk) source(ctx context.Context, given brain.Source) (brain.Source, error) {
	if given.Repo != "" {
		return given, nil
	}
	declared, found, err := d.Declared(ctx, given.Instance)
	if !found {
		capability.Current(ctx).Note("prd.no_repo", "the mission names no repository, so its work stays on the worker's machine; "+
			"to work on a forge, pass --repo, or run `mosaic git repo declare` first")
		return given, nil
	}
	return brain.Source{Instance: declared.Instance, Repo: declared.FullName, Base: given.Base}, err
}

// Mission returns a task for each requirement that is not done, and the ids of the others.
func (d Document) Mission() (mission coord.MissionFile, done []string) {
	mission = coord.MissionFile{Version: coord.FileVersion, Title: d.Title, Description: d.Section("Problem").Text}
	byID, background := d.byID(), d.background()
	for _, r := range d.Requirements {
		if r.Done() {
			done = append(done, r.ID)
			continue
		}
		task := macp.Task{ID: r.ID, Title: r.Title, Description: strings.TrimSpace(r.Text + background), Command: r.Command}
		task.DependsOn = slices.DeleteFunc(slices.Clone(r.DependsOn), func(id string) bool { return byID[id].Done() })
		for _, check := range r.Checks {
			task.QualityGates = append(task.QualityGates, macp.Gate{Command: check})
		}
		mission.Tasks = append(mission.Tasks, task)
	}
	return mission, done
}

// background is the rest of the document, since a task's own description is all that its agent is told.
func (d Document) background() string {
	var text strings.Builder
	text.WriteString("\n\nThis is one requirement of " + d.Title + ". Other tasks do the rest.")
	for _, s := range d.Sections {
		if s.Text != "" {
			text.WriteString("\n\n## " + s.Heading + "\n\n" + s.Text)
		}
	}
	return text.String()
}

func (d Document) fitsMission() error {
	if len(d.background())*len(d.Requirements) > capability.MaxDocument/2 {
		return envelope.Invalid.New("input.too_large", "each task gets the text around the requirements, which would come to over 4 MiB; shorten it, or split the document")
	}
	return nil
}

// addRails gives the mission the project's rails, if it has any. Their setup goes first
// in each task, whose own gates run before the mission's.
func (d Desk) addRails(mission *coord.MissionFile) error {
	file, err := rails.Load(d.Root())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	mission.QualityGates = file.Gates()
	for i := 0; i < len(mission.Tasks) && file.Setup != ""; i++ {
		mission.Tasks[i].QualityGates = slices.Insert(mission.Tasks[i].QualityGates, 0, macp.Gate{Command: file.Setup})
	}
	return err
}

func noteUngated(ctx context.Context, mission coord.MissionFile) {
	var ids []string
	for _, task := range mission.Tasks {
		if len(task.QualityGates)+len(mission.QualityGates) == 0 {
			ids = append(ids, task.ID)
		}
	}
	if len(ids) > 0 {
		capability.Current(ctx).Note("prd.ungated", "nothing will check the work on %.200s; add a `- Check:` line to each, or run `mosaic rails init`", strings.Join(ids, ", "))
	}
}

// write saves the mission only if it would be imported.
func (d Desk) write(mission coord.MissionFile, in PlanInput) error {
	if _, err := mission.Plan(); err != nil {
		return err
	}
	text, err := json.Marshal(mission, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	text = append(text, '\n')
	if err = d.Create(in.Output, text, 0o644); !errors.Is(err, fs.ErrExist) {
		return err
	}
	switch old, _ := d.Read(in.Output); {
	case bytes.Equal(old, text):
		return nil
	case !in.Force:
		return envelope.Failed.New("file.exists", "%s exists and differs; pass --force to replace it, or another --output", in.Output).At("output")
	case !bytes.Contains(old, []byte(`"tasks"`)):
		return envelope.Failed.New("file.exists", "%s is no mission file, so it was not replaced; pass another --output", in.Output).At("output")
	}
	return d.Save(in.Output, text)
}
