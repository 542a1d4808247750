package mosaic

import "github.com/mosaicstack/mosaic/capability"

func (c *Client) coordPorts() capability.Ports { return nil }
