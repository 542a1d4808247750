// Package memory is what the gateway remembers for each caller alone: preferences, and
// insights that are found by their meaning.
package memory

import (
	"context"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups: map[string]string{
		"memory": "Keep what is worth remembering", "memory preference": "Keep your settings", "memory insight": "Keep notes, and find them by meaning",
	},
	Capabilities: []capability.Entry{PreferenceList, PreferenceSet, PreferenceDelete, InsightCreate, InsightList, InsightSearch, InsightDelete},
}

func owner(ctx context.Context) string { return capability.Current(ctx).Actor.String() }

func reading(id, route, summary, example string) capability.Spec {
	return capability.Spec{
		ID: id, Route: route, Summary: summary, Examples: []string{"mosaic " + strings.ReplaceAll(id, ".", " ") + example},
		Effect: capability.Read, Access: policy.Users, Place: capability.InStore,
	}
}

func setting(id, route, summary, example string) capability.Spec {
	s := reading(id, route, summary, example)
	s.Effect, s.Idempotency, s.Destructive = capability.BoundedMutation, capability.ProviderNative, true
	return s
}

// Preference is a named JSON value.
type Preference struct {
	Key       string         `json:"key" view:"column"`
	Value     jsontext.Value `json:"value" view:"flex"`
	UpdatedAt time.Time      `json:"updatedAt" view:"column"`
}

// Preferences stores preferences.
type Preferences interface {
	// Preferences returns up to limit, by key.
	Preferences(ctx context.Context, owner string, limit int) ([]Preference, error)
	SetPreference(ctx context.Context, owner string, p Preference) error
	// DeletePreference reports whether there was one.
	DeletePreference(ctx context.Context, owner, key string) (bool, error)
}

// PreferenceList lists the caller's preferences.
var PreferenceList = capability.Define(reading("memory.preference.list", "GET /api/memory/preferences", "List your preferences", ""),
	func(ctx context.Context, store Preferences, in capability.Page) (capability.List[Preference], error) {
		found, err := store.Preferences(ctx, owner(ctx), in.Max()+1)
		return capability.Peeked(found, in), err
	})

// Key names a preference.
type Key struct {
	Key string `json:"key" role:"target,positional" validate:"required,max=200" help:"The preference's name"`
}

// SetInput is a preference.
type SetInput struct {
	Key
	Value jsontext.Value `json:"value" role:"input" validate:"required,max=65536" help:"Any JSON value of up to 64 KiB"`
}

// PreferenceSet adds or replaces a preference.
var PreferenceSet = capability.Define(setting("memory.preference.set", "PUT /api/memory/preferences", "Set a preference", " editor --input value.json"),
	func(ctx context.Context, store Preferences, in SetInput) (Key, error) {
		return in.Key, store.SetPreference(ctx, owner(ctx), Preference{in.Key.Key, in.Value, time.Now().UTC().Truncate(time.Second)})
	})

// PreferenceDelete removes a preference.
var PreferenceDelete = capability.Define(setting("memory.preference.delete", "DELETE /api/memory/preferences/{key}", "Delete a preference", " editor"),
	func(ctx context.Context, store Preferences, in Key) (Key, error) {
		found, err := store.DeletePreference(ctx, owner(ctx), in.Key)
		if err == nil && !found {
			err = envelope.Failed.New("preference.not_found", "you have no such preference; see `mosaic memory preference list`").At("key")
		}
		return in, err
	})
