package main

import (
	"context"
	"net/http"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

type purgeInput struct {
	Zone string `json:"zone" role:"target,positional" validate:"required,alphanum" help:"The zone to purge"`
}

type purged struct {
	Zone string `json:"zone"`
}

// purger is the capability's port.
type purger interface {
	Purge(ctx context.Context, zone string) error
}

// A shared credential makes it broker-only, and policy can scope it by zone.
var cachePurge = capability.Define(capability.Spec{
	ID: "infra.cache.purge", Summary: "Empty a zone's cache",
	Effect: capability.PrivilegedMutation, Credential: capability.SharedCredential,
}, func(ctx context.Context, cdn purger, in purgeInput) (purged, error) {
	return purged(in), cdn.Purge(ctx, in.Zone)
})

// cdn is the adapter.
type cdn struct {
	http  *httpx.Client
	url   string
	token redact.Secret
}

func (c cdn) Purge(ctx context.Context, zone string) error {
	reply, err := c.http.Write(ctx, httpx.Request{
		Method: http.MethodPost, URL: c.url + "/zones/" + zone + "/purge", Header: http.Header{"Authorization": {"Bearer " + c.token.Reveal()}},
	})
	switch {
	case err != nil:
		return err
	case !reply.OK():
		return reply.Refusal(true)
	case reply.Status != http.StatusNoContent: // a proxy's page is no confirmation
		return httpx.Malformed(true)
	}
	return nil
}

// cdnAt supplies the port. The secret "cdn" is given out only if it is bound to url.
func cdnAt(url string) capability.Provider {
	client := httpx.New(httpx.Options{})
	return capability.Provide(func(ctx context.Context, call *capability.Invocation) (cdn, error) {
		token, err := call.Credential(ctx, capability.Endpoint{Name: "cdn", URL: url})
		return cdn{client, url, token}, err
	})
}
