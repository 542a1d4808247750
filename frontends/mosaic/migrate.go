package mosaic

import "github.com/mosaicstack/mosaic/capability"

func (c *Client) migratePorts() capability.Ports { return nil }
