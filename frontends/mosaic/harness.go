package mosaic

import "github.com/mosaicstack/mosaic/capability"

func (c *Client) harnessPorts() capability.Ports { return nil }
