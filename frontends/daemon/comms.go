package daemon

import "github.com/mosaicstack/mosaic/capability"

func (d *Daemon) commsPorts() capability.Ports { return nil }
