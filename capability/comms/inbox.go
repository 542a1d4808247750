package comms

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/policy"
)

// InboxInput names someone else's inbox.
type InboxInput struct {
	Address Address `json:"address" role:"target,positional" validate:"required" help:"A seat at this site"`
	capability.Page
}

// Canonicalize implements capability.Canonicalizer.
func (in *InboxInput) Canonicalize() error { return canonicalAddress("address", &in.Address) }

// InboxView shows an operator what a seat was sent.
var InboxView = capability.Define(capability.Spec{
	ID: "comms.inbox.view", Summary: "Read the latest messages that were sent to a seat, oldest first",
	Description: "This acknowledges none of them.",
	Examples:    []string{"mosaic comms inbox view dev-1"},
	Effect:      capability.Read, Access: policy.Operators, Credential: capability.SeatCredential, Timeout: timeout,
}, func(ctx context.Context, o Office, in InboxInput) (list capability.List[Message], err error) {
	q := Query{To: in.Address.Within(o.Site), Limit: in.Max() + 1}
	if err := o.check(ctx, q.To); err != nil {
		return list, err
	}
	messages, err := o.inbox(ctx, q)
	if list.Truncated = len(messages) > in.Max(); !list.Truncated {
		list.Total = new(len(messages))
	}
	q.Limit--
	list.Items = q.Keep(messages)
	return list, err
})
