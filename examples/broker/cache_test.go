package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func setUp(t *testing.T, more ...mosaictest.Option) (*mosaictest.Harness, chan string) {
	purges := make(chan string, 9)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		purges <- r.URL.Path + " " + r.Header.Get("Authorization")
		w.WriteHeader(http.StatusNoContent)
	}))
	t.Cleanup(provider.Close)
	grant := policy.Rule{Lanes: []string{policy.Implementer}, Capabilities: []string{cachePurge.ID}, Scope: map[string][]string{"zone": {"staging"}}}
	h := mosaictest.New(t, append(more, mosaictest.WithCapabilities(cachePurge), mosaictest.WithPorts(cdnAt(provider.URL)), mosaictest.WithGrants(grant))...)
	h.SetSecret("cdn", provider.URL, "shared-token")
	return h, purges
}

func TestOnlyTheBrokerUsesTheSharedCredential(t *testing.T) {
	is := is.New(t)
	local, _ := setUp(t)
	_, err := cachePurge.Call(t.Context(), local, purgeInput{"staging"})
	is.Equal(envelope.CodeOf(err), "mode.broker_only")

	h, purges := setUp(t, mosaictest.Brokered())
	_, err = cachePurge.Call(t.Context(), h, purgeInput{"production"})
	is.Equal(envelope.CodeOf(err), "policy.denied")
	_, err = cachePurge.Call(t.Context(), h, purgeInput{"staging"})
	is.NoErr(err)
	is.Equal(<-purges, "/zones/staging/purge Bearer shared-token")
}

// A service mounts the API behind its own way of knowing who is calling.
func TestMountingTheHandler(t *testing.T) {
	h, purges := setUp(t, mosaictest.Brokered())
	service := http.NewServeMux()
	service.Handle("/mosaic/", http.StripPrefix("/mosaic", h.Daemon.Handler(func(*http.Request) (policy.Actor, error) {
		return policy.Actor{Kind: policy.Seat, Name: "deploy-bot", Lane: policy.Implementer}, nil
	})))
	reply := httptest.NewRecorder()
	service.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/mosaic/v1/invoke",
		strings.NewReader(`{"request": {"schemaVersion": 1, "capabilityId": "infra.cache.purge", "target": {"zone": "staging"}}}`)))
	is.New(t).True(reply.Code == http.StatusOK && len(purges) == 1)
}
