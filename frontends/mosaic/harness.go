package mosaic

import (
	"context"

	"github.com/mosaicstack/mosaic/adapter/skilldir"
	"github.com/mosaicstack/mosaic/capability"
)

func (c *Client) harnessPorts() capability.Ports {
	return capability.Ports{
		capability.Provide(func(_ context.Context, call *capability.Invocation) (skilldir.Folders, error) {
			reg, err := c.resolver.Registry()
			call.Add(reg.Warnings...)
			return skilldir.Folders{Root: c.resolver.Host.SkillsDir(), Dir: reg.ClaudeSkillsDir()}, err
		}),
	}
}
