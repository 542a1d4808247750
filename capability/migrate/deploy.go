package migrate

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/unit"
)

// deployer puts unit files into use.
type deployer struct {
	files   Files
	units   Units
	manager unit.Manager
	// start runs once each idle service that something triggers.
	start bool
}

func (m Machine) deployer(system, start bool) deployer {
	units, manager := m.Systemd(system)
	return deployer{m.Files, units, manager, start}
}

// states returns the state of units, and of what triggers them.
func (d deployer) states(ctx context.Context, names []string) (map[string]unit.State, error) {
	states := map[string]unit.State{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		if _, seen := states[queue[0]]; seen {
			continue
		}
		state, err := d.manager.State(ctx, queue[0])
		if err != nil {
			return nil, err
		}
		states[queue[0]], queue = state, append(queue, state.TriggeredBy...)
	}
	return states, nil
}

// edited reports whether the file is neither as it was nor as it was rewritten.
func (d deployer) edited(change UnitChange) bool {
	text, err := d.files.Read(change.Path)
	return err != nil || !bytes.Equal(text, change.Text) && !bytes.Equal(text, change.Rewritten)
}

// resume finishes a change that was cut short. If a person has edited the file since,
// their text stands.
func (d deployer) resume(ctx context.Context, change UnitChange) Action {
	if !d.edited(change) {
		return d.deploy(ctx, change)
	}
	if err := d.units.Forget(change); err != nil {
		return Action{change.Name, Failed, message(err)}
	}
	return Action{change.Name, Manual, "it was edited after a run that was cut short; reload systemd, and run this again"}
}

// deploy makes a recorded change, or else undoes it.
func (d deployer) deploy(ctx context.Context, change UnitChange) Action {
	err := d.files.Save(change.Path, change.Rewritten)
	if err == nil && change.UnitPath != "" {
		err = d.manager.Verify(ctx, change.UnitPath)
	}
	if err == nil {
		err = d.activate(ctx, change, d.start)
	}
	if change.Done = err == nil; change.Done {
		err = d.units.Record(change)
	}
	if err == nil {
		return Action{change.Name, Rewritten, "checked " + strings.Join(slices.Sorted(maps.Keys(change.Before)), ", ")}
	}
	if undoErr := d.revert(ctx, change); undoErr != nil {
		return Action{change.Name, Failed, fmt.Sprintf("%s; and putting the old file back into use: %s", message(err), message(undoErr))}
	}
	return Action{change.Name, Failed, message(err) + "; the old file is back"}
}

func (d deployer) revert(ctx context.Context, change UnitChange) error {
	// Until the manager has the old file again, the change is unfinished.
	change.Done = false
	err := d.units.Record(change)
	if err == nil {
		err = d.files.Save(change.Path, change.Text)
	}
	if err == nil {
		err = d.activate(ctx, change, false)
	}
	if err == nil {
		err = d.units.Forget(change)
	}
	return err
}

// activate reloads, and brings each unit back to how it was: none is enabled or left
// running that was not before.
func (d deployer) activate(ctx context.Context, change UnitChange, start bool) error {
	err := d.manager.Reload(ctx)
	for _, name := range slices.Sorted(maps.Keys(change.Before)) {
		before := change.Before[name]
		if err == nil && before.Enabled {
			err = d.manager.Do(ctx, unit.Reenable, name)
		}
		if err == nil && before.Active {
			err = d.manager.Do(ctx, unit.Restart, name)
		} else if err == nil && start && len(before.TriggeredBy) > 0 && strings.HasSuffix(name, ".service") {
			err = d.manager.Do(ctx, unit.Start, name)
		}
		if err == nil {
			err = d.check(ctx, name, before)
		}
	}
	return err
}

func (d deployer) check(ctx context.Context, name string, before unit.State) error {
	switch now, err := d.manager.State(ctx, name); {
	case err != nil:
		return err
	case !now.Loaded:
		return fmt.Errorf("%s does not load", name)
	case before.Enabled && !now.Enabled:
		return fmt.Errorf("%s is no longer enabled", name)
	case before.Active && !now.Active:
		return fmt.Errorf("%s is no longer active", name)
	}
	return nil
}
