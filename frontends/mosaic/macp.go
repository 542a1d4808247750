package mosaic

import (
	"path/filepath"

	"github.com/mosaicstack/mosaic/adapter/eventlog"
	"github.com/mosaicstack/mosaic/adapter/shell"
	"github.com/mosaicstack/mosaic/capability/macp"
)

func (c *Client) workplace() macp.Workplace {
	return macp.Workplace{
		Runner: macp.Runner{Shell: shell.Shell{Dir: c.checkout.Dir, Environ: c.resolver.Host.Environ}, CI: c},
		Log: func(path string) macp.EventLog {
			if !filepath.IsAbs(path) {
				path = filepath.Join(c.checkout.Dir, path)
			}
			return eventlog.File(path)
		},
	}
}
