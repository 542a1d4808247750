package migrate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/migrate/reference"
	"github.com/mosaicstack/mosaic/capability/unit"
)

// UnitFile is a unit's file, or one of its drop-ins.
type UnitFile struct {
	// Name is the path below the folder of units.
	Name string `json:"name"`
	Path string `json:"path"`
	// UnitPath is the unit's own file, if that is in the same folder.
	UnitPath string `json:"unitPath"`
	// Units names the unit or, for a template, its enabled instances.
	Units []string `json:"units"`
	Text  []byte   `json:"text"`
}

// UnitChange is stored before a file is rewritten: it is the way back, and lets a run
// that was cut short be finished.
type UnitChange struct {
	Version int `json:"version"`
	// UnitFile is the file as it was.
	UnitFile
	Rewritten []byte `json:"rewritten"`
	// Before holds the state of its units, and of what triggers them.
	Before map[string]unit.State `json:"before"`
	// Done says that the manager has taken the new file, and that it passed the checks.
	Done bool `json:"done"`
}

// ManagerInput selects a systemd.
type ManagerInput struct {
	System bool `json:"system" role:"argument" help:"The system's units, instead of your own"`
}

// UnitApplyInput says how to rewrite units.
type UnitApplyInput struct {
	ManagerInput
	Start bool `json:"start" role:"argument" help:"Also run once each service that a timer starts, and require that it succeeds"`
	SettingsInput
}

// UnitApply moves systemd units to mosaic.
var UnitApply = capability.Define(onSeat(capability.Spec{
	ID: "migrate.unit.apply", Summary: "Rewrite, reload, re-enable and check the units that call the scripts",
	Description: "A unit that fails a check gets its old file back. The verdict is failed while any unit is left: held for its owner, or for you to edit.",
	Examples:    []string{"mosaic migrate unit apply --start"}, NotATool: true,
}), func(ctx context.Context, m Machine, in UnitApplyInput) (Actions, error) {
	d := m.deployer(in.System, in.Start)
	files, err := d.units.Files()
	if err != nil {
		return Actions{}, err
	}
	s, err := m.guardedSettings(in.SettingsInput, m.listing(ctx), files...)
	if err != nil {
		return Actions{}, err
	}
	changes, err := d.units.Changes()
	if err != nil {
		return Actions{}, err
	}
	var done []Action
	for _, change := range changes {
		if !change.Done {
			done = append(done, d.resume(ctx, change))
		}
	}
	for _, file := range files {
		if !slices.ContainsFunc(done, func(a Action) bool { return a.Name == file.Name }) {
			done = append(done, d.apply(ctx, Rewriter{s, m.Catalog, m.Program}, file)...)
		}
	}
	return unitVerdict(done, Rewritten)
})

// apply returns what it did to a file, which is nothing unless it calls the scripts.
func (d deployer) apply(ctx context.Context, r Rewriter, file UnitFile) []Action {
	text, err := r.Rewrite(string(file.Text))
	if err == nil && text == string(file.Text) {
		return nil
	}
	for _, ref := range reference.In(string(file.Text)) {
		if why := r.Settings.held(file.Path, ref.Script); why != "" {
			return []Action{{file.Name, Held, why}}
		}
	}
	if err != nil {
		return []Action{{file.Name, Manual, err.Error()}}
	}
	change := UnitChange{Version: 1, UnitFile: file, Rewritten: []byte(text)}
	if change.Before, err = d.states(ctx, file.Units); err == nil {
		err = d.units.Record(change)
	}
	if err != nil {
		return []Action{{file.Name, Failed, message(err)}}
	}
	return []Action{d.deploy(ctx, change)}
}

// UnitRevert undoes UnitApply.
var UnitRevert = capability.Define(onSeat(capability.Spec{
	ID: "migrate.unit.revert", Summary: "Give the rewritten units their old files back",
	Description: "Restore the legacy scripts first. A file that was edited since is left as it is.",
	Examples:    []string{"mosaic migrate unit revert"}, NotATool: true,
}), func(ctx context.Context, m Machine, in ManagerInput) (Actions, error) {
	d := m.deployer(in.System, false)
	changes, err := d.units.Changes()
	if err != nil {
		return Actions{}, err
	}
	if len(changes) > 0 && m.Tree.Archived() {
		return Actions{}, envelope.Failed.New("legacy.removed", "the old units call scripts that are archived; run `mosaic migrate legacy restore` first")
	}
	var done []Action
	for _, change := range changes {
		action := Action{Name: change.Name, Result: Reverted}
		if d.edited(change) {
			action.Result, action.Detail = Manual, "it was edited after it was rewritten; its old text is in "+m.Host.LegacyStoreDir()
		} else if err := d.revert(ctx, change); err != nil {
			action.Result, action.Detail = Failed, message(err)
		}
		done = append(done, action)
	}
	return unitVerdict(done, Reverted)
})

func unitVerdict(done []Action, wanted Result) (Actions, error) {
	var left []string
	for _, action := range done {
		if action.Result != wanted {
			left = append(left, fmt.Sprintf("%s (%s)", action.Name, action.Detail))
		}
	}
	list := capability.Paged(done, capability.Everything)
	if len(left) > 0 {
		return list, envelope.Failed.New("unit.left", "%d of %d unit files were not %s: %s", len(left), len(done), wanted, strings.Join(left[:min(len(left), 3)], "; ")).WithData()
	}
	return list, nil
}

func message(err error) string { return envelope.Classify(err, "").Message }
