package wiring

import "github.com/mosaicstack/mosaic/capability"

func (s Shared) commsPorts() capability.Ports { return nil }
