package migrate

import (
	"context"
	"path"
	"slices"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
)

// ScriptsInput selects scripts.
type ScriptsInput struct {
	Scripts []string `json:"scripts" role:"argument,positional" validate:"omitempty" help:"Paths below the tree (default: all)"`
}

// selected returns the scripts that were asked for, out of those that there are.
func (in ScriptsInput) selected(all []string, lacking string) ([]string, error) {
	for _, script := range in.Scripts {
		if !slices.Contains(all, script) {
			return nil, envelope.Invalid.New("shim.unknown", "%.80q has no %s; %s", script, lacking, suggest.Hint(script, all)).At("scripts")
		}
	}
	if len(in.Scripts) > 0 {
		all = in.Scripts
	}
	return slices.Compact(slices.Sorted(slices.Values(all))), nil
}

// ShimInstallInput selects mappings.
type ShimInstallInput struct {
	ScriptsInput
	SettingsInput
}

// Action says what was done to a script or a unit.
type Action struct {
	Name   string `json:"name" view:"column"`
	Result Result `json:"result" view:"column"`
	Detail string `json:"detail,omitzero" view:"flex"`
}

// Result is the outcome of an Action.
type Result string

// The results.
const (
	Installed Result = "installed"
	Rewritten Result = "rewritten"
	Reverted  Result = "reverted"
	// Absent is for a mapped script that this host does not have.
	Absent Result = "absent"
	// Held is for what waits for its owner's sign-off.
	Held Result = "held"
	// Manual is for what only a person can change safely.
	Manual Result = "manual"
	Failed Result = "failed"
)

// Actions lists what a call did.
type Actions = capability.List[Action]

// ShimInstall replaces mapped scripts with shims.
var ShimInstall = capability.Define(onSeat(capability.Spec{
	ID: "migrate.shim.install", Summary: "Replace the mapped scripts with shims that call mosaic",
	Description: "Each original is kept. A script that does not exist gets no shim, nor does a protected one before its sign-off.",
	Examples:    []string{"mosaic migrate shim install", "mosaic migrate shim install git/issue-list.sh"},
	NotATool:    true,
}), func(ctx context.Context, m Machine, in ShimInstallInput) (Actions, error) {
	s, err := m.guardedSettings(in.SettingsInput, m.listing(ctx))
	if err != nil {
		return Actions{}, err
	}
	scripts, err := s.shimmable(in.ScriptsInput, m.settingsPath(in.SettingsInput))
	var done []Action
	for i := 0; i < len(scripts) && err == nil; i++ {
		var action Action
		action, err = m.installShim(ctx, s, scripts[i])
		done = append(done, action)
	}
	return capability.Paged(done, capability.Everything), err
})

func (s Settings) shimmable(in ScriptsInput, file string) ([]string, error) {
	if len(s.Mappings) == 0 {
		return nil, envelope.Invalid.New("migration.invalid", "%s has no mappings; add one for each script that is to get a shim", file)
	}
	var mapped []string
	for _, mapping := range s.Mappings {
		mapped = append(mapped, mapping.Script)
	}
	scripts, err := in.selected(mapped, "mapping")
	for i, mapping := range s.Mappings {
		if mapping.RemovalIssue == "" && slices.Contains(scripts, mapping.Script) {
			err = envelope.Join(err, envelope.Invalid.New("migration.invalid", "%s: mappings[%d] needs a removalIssue, since a shim is not to stay", file, i))
		}
	}
	return scripts, err
}

func (m Machine) installShim(ctx context.Context, s Settings, script string) (Action, error) {
	if why := s.held(path.Join(m.Host.LegacyToolsDir(), script), script); why != "" {
		return Action{script, Held, why}, nil
	}
	shim := Shim(s.mappingsOf(script))
	found, err := m.Shims.Install(ctx, script, shim.Text(m.Catalog, m.Program))
	if !found {
		return Action{script, Absent, "the tree has no such script"}, err
	}
	return Action{script, Installed, m.finding(s, nil, Sighting{Script: script}).Replacement}, err
}

// ShimUse is one mapping of an installed shim, with the use of that shim.
type ShimUse struct {
	Script       string    `json:"script" view:"column"`
	Replacement  string    `json:"replacement" view:"column"`
	RemovalIssue string    `json:"removalIssue" view:"flex"`
	Expires      string    `json:"expires,omitzero" view:"column"`
	Calls        int       `json:"calls" view:"column"`
	LastCall     time.Time `json:"lastCall,omitzero" view:"column"`
	Callers      []string  `json:"callers" view:"flex"`
}

// ShimList shows the shims and who calls them.
var ShimList = capability.Define(onSeat(capability.Spec{
	ID: "migrate.shim.list", Summary: "List the shims, and who has called each", Effect: capability.Read,
	Examples: []string{"mosaic migrate shim list"},
}), func(ctx context.Context, m Machine, page capability.Page) (capability.List[ShimUse], error) {
	shims, err := m.Shims.Installed(ctx)
	if err != nil {
		return capability.List[ShimUse]{}, err
	}
	counted, err := m.Shims.Calls()
	var uses []ShimUse
	for _, mapping := range slices.Concat(shims...) {
		use := ShimUse{Script: mapping.Script, Replacement: mapping.Replacement(m.Catalog), RemovalIssue: mapping.RemovalIssue, Expires: mapping.Expires}
		for _, calls := range counted {
			if calls.Script == use.Script {
				use.Calls, use.Callers = use.Calls+calls.Count, append(use.Callers, calls.Caller)
				use.LastCall = slices.MaxFunc([]time.Time{use.LastCall, calls.Last}, time.Time.Compare)
			}
		}
		uses = append(uses, use)
	}
	return capability.Paged(uses, page), err
})

// ShimRemove puts the original scripts back.
var ShimRemove = capability.Define(onSeat(capability.Spec{
	ID: "migrate.shim.remove", Summary: "Put the original scripts back in the place of their shims",
	Examples: []string{"mosaic migrate shim remove git/issue-list.sh"}, NotATool: true,
}), func(ctx context.Context, m Machine, in ScriptsInput) (Actions, error) {
	shims, err := m.Shims.Installed(ctx)
	if err != nil {
		return Actions{}, err
	}
	var installed []string
	for _, shim := range shims {
		installed = append(installed, shim.Script())
	}
	scripts, err := in.selected(installed, "shim")
	var done []Action
	for i := 0; i < len(scripts) && err == nil; i++ {
		err = m.Shims.Remove(ctx, scripts[i])
		done = append(done, Action{Name: scripts[i], Result: Reverted})
	}
	return capability.Paged(done, capability.Everything), err
})
