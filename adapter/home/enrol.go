package home

import (
	"context"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/setup"
)

// Enrol adds an instance to config.json, once its server has taken the token. It stores no token.
func (h Home) Enrol(ctx context.Context, in setup.InitInput) error {
	config, oldURL, err := h.withInstance(ctx, in)
	if err != nil {
		return err
	}
	if oldURL != "" && oldURL != in.URL {
		return envelope.Failed.New("instance.exists", "the instance %q already has the URL %s; choose another name", in.Instance, oldURL).At("instance")
	}
	forge := h.Connect(in.URL, in.Token)
	if _, err := forge.Viewer(ctx); err != nil {
		cause := envelope.Classify(err, envelope.Unavailable)
		return envelope.Failed.New("forge.unconfirmed", "nothing was saved, so check the URL and the token: %s", cause.Message).Quoting(cause.Quote)
	}
	if oldURL == in.URL {
		return nil
	}
	if err := write(h.Resolver.Host.ConfigPath(), config); err != nil {
		return envelope.Failed.New("file.unwritable", "mosaicd cannot write its registry (%w); add the instance to that file by hand, and try again", err)
	}
	return nil
}
