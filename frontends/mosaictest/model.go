package mosaictest

import (
	"net/http"

	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/frontends/daemon"
)

// WithModel gives a Brokered harness the model provider "scripted", which follows a script.
func WithModel(script modeltest.Script) Option {
	return func(c *config) {
		c.model = true
		WithDaemon(func(d *daemon.Config) { d.Models = func(*http.Client) model.Connector { return script.Connect } })(c)
	}
}
