package setup

import (
	"context"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/policy"
)

// ConnectInput names a socket of a mosaicd on this machine.
type ConnectInput struct {
	State string `json:"state" role:"argument,positional" validate:"required" help:"The folder that mosaicd was given as --state"`
	Seat  string `json:"seat" role:"argument" help:"Use this seat's socket (default: the operator's)"`
	Force bool   `json:"force" role:"argument" help:"Replace the broker that your topology names now"`
}

// Canonicalize keeps the seat's name from being a path.
func (in *ConnectInput) Canonicalize() error {
	if strings.ContainsAny(in.Seat, "/.") {
		return capability.Field{Name: "seat"}.Invalid("must be a seat's name, such as dev-1")
	}
	return nil
}

// Connected says where the caller's commands go from now on.
type Connected struct {
	// Actor is who mosaicd takes the caller for.
	Actor        string `json:"actor"`
	Socket       string `json:"socket"`
	TopologyPath string `json:"topologyPath"`
}

// Connect puts the caller's topology in broker mode.
var Connect = capability.Define(capability.Spec{
	ID: "connect", Summary: "Send every command to a mosaicd on this machine",
	Description: "It waits up to 20 seconds for a mosaicd that is starting. Once that has answered, it names the socket in your topology, " +
		"and keeps all else there. For a mosaicd on another machine, see `mosaic login`.",
	Examples: []string{"mosaic connect ~/mosaicd", "mosaic connect /var/lib/mosaicd --seat dev-1"},
	Effect:   capability.BoundedMutation, Idempotency: capability.ProviderNative,
	Place: capability.OnSeat, Access: policy.Anyone, NotATool: true,
}, func(ctx context.Context, home Home, in ConnectInput) (Connected, error) {
	return home.UseBroker(ctx, in)
})
