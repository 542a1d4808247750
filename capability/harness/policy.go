package harness

import (
	"context"
	"path"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// PolicyInput selects harnesses.
type PolicyInput struct {
	Harness string `json:"harness" role:"argument,positional" validate:"omitempty,oneof=claude codex" help:"One harness (default: both); Pi has no rules but mosaic's extension"`
}

// policyFiles works out every file of the policy, and writes none.
func (d Desk) policyFiles(ctx context.Context, in PolicyInput) ([]File, error) {
	rules, err := d.Rules(ctx)
	if err != nil {
		return nil, err
	}
	p := planner{Desk: d}
	if in.Harness != Codex {
		p.add(Claude, d.Registry.ClaudeSettingsPath(), rules.claudeSettings)
		if parseSettings(p.files[0].content).NoHooks {
			capability.Current(ctx).Note("harness.hooks_off", "%s sets disableAllHooks, so mosaic's hook does not run; remove that key", p.files[0].Path)
		}
	}
	if in.Harness != Claude {
		p.addCodexRules(rules)
		p.add(Codex, d.codexConfigPath(), d.codexServer(rules).config)
	}
	return p.files, p.err()
}

func (d Desk) codexConfigPath() string { return path.Join(d.Host.CodexDir(), "config.toml") }

func (p *planner) addCodexRules(rules Rules) {
	if !path.IsAbs(p.Host.CodexDir()) {
		p.problems = append(p.problems, envelope.Invalid.New("config.invalid", "CODEX_HOME is not an absolute path; correct or unset it").At("CODEX_HOME"))
	}
	p.add(Codex, path.Join(p.Host.CodexDir(), "rules/mosaic.rules"), exactly(rules.codexRules()))
	p.add(Codex, path.Join(p.Host.CodexDir(), "hooks.json"), codexHooks)
}

// Generate writes each harness's rules.
var Generate = capability.DefineWrite(capability.Spec{
	ID: "harness.policy.generate", Summary: "Write Claude Code's and Codex's rules from what you may do",
	Description: "It writes Claude Code's permissions and hooks, and Codex's rules, hooks and MCP settings, and keeps your own settings. " +
		"If one file cannot be parsed, none is changed. In local mode the lane is MOSAIC_LANE.",
	Examples: []string{"mosaic harness policy generate", "MOSAIC_LANE=reviewer mosaic harness policy generate codex"},
	Effect:   capability.BoundedMutation, Idempotency: capability.ProviderNative,
	Place: capability.OnSeat, Access: policy.Anyone, NotATool: true,
}, func(ctx context.Context, w *capability.Write, d Desk, in PolicyInput) (capability.List[File], error) {
	files, err := d.policyFiles(ctx, in)
	if err != nil {
		return capability.List[File]{}, err
	}
	return capability.Once(ctx, w, capability.Step[capability.None, capability.List[File]]{
		Name: "write the rules",
		Send: func(context.Context, capability.None) (capability.List[File], error) {
			return capability.Paged(files, capability.Everything), d.Apply(files)
		},
	})
})

// Check reports drift.
var Check = capability.Define(capability.Spec{
	ID: "harness.policy.check", Summary: "Check that the harnesses' rules match what you may do",
	Description: "It fails if `mosaic harness policy generate` would change a file.",
	Examples:    []string{"mosaic harness policy check", "mosaic harness policy check claude"},
	Effect:      capability.Read, Place: capability.OnSeat, Access: policy.Anyone,
}, func(ctx context.Context, d Desk, in PolicyInput) (capability.List[File], error) {
	files, err := d.policyFiles(ctx, in)
	if err == nil && slices.ContainsFunc(files, func(f File) bool { return f.State != Current }) {
		err = envelope.Failed.New("harness.drift", "the rules are not what the policy gives; run `mosaic harness policy generate`").WithData()
	}
	return capability.Paged(files, capability.Everything), err
})

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups: map[string]string{
		"harness":        "Hold Claude Code, Codex and Pi to one policy",
		"harness policy": "Write and check the harnesses' rules",
	},
	Capabilities: []capability.Entry{Generate, Check},
}
