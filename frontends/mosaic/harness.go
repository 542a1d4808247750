package mosaic

import (
	"context"
	"path"

	"github.com/mosaicstack/mosaic/adapter/agent"
	"github.com/mosaicstack/mosaic/adapter/skilldir"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/harness"
	"github.com/mosaicstack/mosaic/registry"
)

func (c *Client) harnessPorts() capability.Ports {
	return capability.Ports{
		capability.Provide(func(_ context.Context, call *capability.Invocation) (skilldir.Folders, error) {
			reg, err := c.harnessRegistry(call)
			return skilldir.Folders{Root: c.resolver.Host.SkillsDir(), Dir: reg.ClaudeSkillsDir()}, err
		}),
		capability.Provide(func(_ context.Context, call *capability.Invocation) (harness.Desk, error) {
			reg, err := c.harnessRegistry(call)
			return harness.Desk{Host: c.resolver.Host, Registry: reg, Catalog: c.catalog, Invoker: c, Write: agent.Machine{}.Write}, err
		}),
	}
}

// harnessRegistry notes when Claude Code will not look where mosaic writes.
func (c *Client) harnessRegistry(call *capability.Invocation) (registry.Registry, error) {
	reg, err := c.resolver.Registry()
	call.Add(reg.Warnings...)
	if dir := c.resolver.Host.Getenv(harness.ClaudeDirVariable); err == nil && dir != "" && path.Clean(dir) != reg.ClaudeConfigDir.Value {
		call.Note("harness.other_folder", "%s sends Claude Code to %s, but mosaic works on %s; set harnessConfig.claude.configDir in config.json",
			harness.ClaudeDirVariable, dir, reg.ClaudeConfigDir.Value)
	}
	return reg, err
}
