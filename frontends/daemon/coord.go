package daemon

import "github.com/mosaicstack/mosaic/capability"

func (d *Daemon) coordPorts() capability.Ports { return nil }
