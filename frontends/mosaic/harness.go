package mosaic

import (
	"context"

	"github.com/mosaicstack/mosaic/adapter/agent"
	"github.com/mosaicstack/mosaic/adapter/skilldir"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/harness"
)

func (c *Client) harnessPorts() capability.Ports {
	return capability.Ports{
		capability.Provide(func(_ context.Context, call *capability.Invocation) (skilldir.Folders, error) {
			reg, err := c.resolver.Registry()
			call.Add(reg.Warnings...)
			return skilldir.Folders{Root: c.resolver.Host.SkillsDir(), Dir: reg.ClaudeSkillsDir()}, err
		}),
		capability.Provide(func(_ context.Context, call *capability.Invocation) (harness.Desk, error) {
			reg, err := c.resolver.Registry()
			call.Add(reg.Warnings...)
			return harness.Desk{Host: c.resolver.Host, Registry: reg, Catalog: c.catalog, Invoker: c, Write: agent.Machine{}.Write}, err
		}),
	}
}
