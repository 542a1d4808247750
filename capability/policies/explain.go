package policies

import (
	"context"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/discovery"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/policy"
)

// ExplainInput is a call to ask about.
type ExplainInput struct {
	Capability string   `json:"capability" role:"target,positional" validate:"required,max=128" help:"Capability id, such as git.issue.comment"`
	Seat       string   `json:"seat" role:"target" validate:"required" help:"The seat that would call it"`
	Instance   string   `json:"instance" role:"argument" help:"The target's instance"`
	Repo       string   `json:"repo" role:"argument" help:"The target's repository"`
	Targets    []string `json:"targets" flag:"target" role:"argument" help:"Another target field, as name=value"`
}

// Explanation is the decision that a call would get.
type Explanation struct {
	policy.Decision
	Seat string `json:"seat"`
	Lane string `json:"lane"`
	// Assumed names the target fields that were not given. A grant is taken to cover
	// them, and a deny not to.
	Assumed []string `json:"assumed"`
}

// Explain asks the policy without making the call.
var Explain = capability.Define(capability.Spec{
	ID: "policy.explain", Summary: "Say whether a seat may make a call, and by which rule",
	Description: "For target fields that you leave out, the answer is whether some value would be allowed.",
	Examples:    []string{"mosaic policy explain git.issue.comment --seat dev-1 --repo acme/widgets"},
	Effect:      capability.Read, Access: policy.Operators,
}, func(_ context.Context, desk Desk, in ExplainInput) (Explanation, error) {
	d, err := discovery.Find(desk.Catalog, in.Capability, "capability")
	if err != nil {
		return Explanation{}, err
	}
	seat, err := identity.Find(desk.Roster, in.Seat)
	if err != nil {
		return Explanation{}, err
	}
	target, err := in.target(d)
	out := Explanation{Seat: seat.Name, Lane: seat.Lane}
	for _, f := range d.Fields() {
		if _, given := target[f.Name]; f.Role == capability.Target && !given {
			out.Assumed = append(out.Assumed, f.Name)
		}
	}
	out.Decision = desk.Store.Current().Decide(policy.Query{Actor: seat.Actor(), Capability: d.ID, Access: d.Access, Target: target, Partial: true})
	if seat.Disabled {
		out.Allowed, out.Rule, out.Reason = false, "", "the seat is disabled"
	}
	return out, err
})

func (in ExplainInput) target(d *capability.Definition) (target map[string]string, err error) {
	target = map[string]string{}
	for _, pair := range append(in.Targets, "instance="+strings.ToLower(in.Instance), "repo="+in.Repo) {
		name, value, paired := strings.Cut(pair, "=")
		if paired && value == "" {
			continue
		}
		if f, _ := d.Field(name); !paired || f.Role != capability.Target {
			return nil, capability.Field{Name: "target"}.Invalid("must be name=value for a target field of " + d.ID + "; see `mosaic capability view`")
		}
		if name == "repo" && err == nil {
			value, err = git.CanonicalRepo(value)
		}
		target[name] = value
	}
	return target, err
}
