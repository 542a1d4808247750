// Package harness holds Claude Code, Codex and Pi to one policy. It derives each one's rules
// from the catalog and the caller's grants, and plans how each is launched.
package harness

import (
	"context"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/discovery"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// The harnesses, by the names of their programs.
const (
	Claude = "claude"
	Codex  = "codex"
	Pi     = "pi"
)

// ClaudeDirVariable moves Claude Code's folder.
const ClaudeDirVariable = "CLAUDE_CONFIG_DIR"

// Rules sorts the catalog for one caller.
type Rules struct {
	// Granted holds all that the caller may do, and Refused the rest.
	Granted, Refused []*capability.Definition
}

// unasked returns what a harness may run without asking. That is never a caller's command
// or a credential, and never what takes an operator, even if one generates the rules.
func (r Rules) unasked() []*capability.Definition {
	return slices.DeleteFunc(slices.Clone(r.Granted), func(d *capability.Definition) bool {
		return d.NotATool || d.Access == policy.Operators
	})
}

// Desk is the caller's side: its configuration, and its way to ask what it may do.
type Desk struct {
	Host     registry.Host
	Registry registry.Registry
	Catalog  capability.Catalog
	// Invoker makes calls as the caller's own commands would, in either mode.
	Invoker capability.Invoker
	// Write replaces a file in one step.
	Write func(path string, data []byte) error
}

// Rules asks the policy in force what the caller may do.
func (d Desk) Rules(ctx context.Context) (r Rules, err error) {
	res, err := discovery.List.Call(ctx, d.Invoker, discovery.ListInput{})
	granted := map[string]bool{}
	for _, item := range res.Data.Items {
		granted[item.ID] = true
	}
	for _, def := range d.Catalog.All() {
		// mosaicd has no say in what runs on the seat.
		if granted[def.ID] || def.Place == capability.OnSeat && def.Access == policy.Anyone {
			r.Granted = append(r.Granted, def)
		} else if def.Place != capability.OnSeat {
			r.Refused = append(r.Refused, def)
		}
	}
	needsGrant := func(def *capability.Definition) bool { return def.Access != policy.Anyone }
	if err == nil && res.ExecutionMode != envelope.Mosaicd && !slices.ContainsFunc(r.Granted, needsGrant) {
		err = envelope.Denied.New("policy.denied", "the policy grants your lane nothing, so the rules would deny every command; unset MOSAIC_LANE, or choose from %s",
			strings.Join(policy.New(policy.Packaged(), 0).Lanes(), ", "))
	}
	return r, err
}
