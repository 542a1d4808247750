package mosaic

import (
	"context"
	"io/fs"

	"github.com/mosaicstack/mosaic/adapter/project"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/prd"
	"github.com/mosaicstack/mosaic/capability/rails"
)

func (c *Client) prdPorts() capability.Ports {
	open := func(ctx context.Context) project.Project { return project.Open(ctx, c.checkout.Dir, c.resolver.Host) }
	return capability.Ports{
		capability.Provide(func(ctx context.Context, _ *capability.Invocation) (rails.Bench, error) {
			return rails.Bench{Project: open(ctx), Workplace: c.workplace()}, nil
		}),
		capability.Provide(func(ctx context.Context, _ *capability.Invocation) (prd.Desk, error) {
			root := func() fs.FS { return open(ctx).Tree().Files }
			return prd.Desk{Folder: project.Folder{Dir: c.checkout.Dir}, Root: root, Declared: c.checkout.Declared, Missions: c}, nil
		}),
	}
}
