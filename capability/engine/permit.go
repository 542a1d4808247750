package engine

import (
	"context"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

type decisionKey struct{}

// Require returns nil if a grant that allowed the running call has the permit. Otherwise
// the call is denied, and why says what made it need one.
func Require(ctx context.Context, permit policy.Permit, why string) error {
	decision, _ := ctx.Value(decisionKey{}).(*policy.Decision)
	if capability.Current(ctx).Actor.Administers() || decision != nil && slices.Contains(decision.Permits, permit) {
		return nil
	}
	return envelope.Denied.New("policy.not_permitted", "%s, which needs a grant with the permit %q; ask an operator", why, permit)
}
