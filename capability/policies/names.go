package policies

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/policy"
)

// check is policy.Check, and then a look at the names in each rule that restricts. A slip in a
// plain grant shows at the first denial, but one in such a rule would leave the way open.
func (d Desk) check(ctx context.Context, doc policy.Document) error {
	if err := policy.Check(doc, d.Catalog.Subjects()); err != nil {
		return err
	}
	seats := d.Roster.Seats()
	known, err := d.gatewayNames(ctx)
	if err != nil {
		return err
	}
	for _, forge := range d.Forges() {
		known["scope.instance"] = append(known["scope.instance"], forge.Name)
	}
	for _, seat := range seats {
		known["lanes"], known["seats"] = append(known["lanes"], seat.Lane), append(known["seats"], seat.Name)
	}
	for _, grant := range slices.Concat(policy.Packaged().Grants, doc.Grants) {
		if !restricts(grant) {
			known["lanes"] = append(known["lanes"], grant.Lanes...)
		}
	}
	// What the policy in force names has passed, though its seat may have gone since.
	passed := map[string][]string{}
	for _, r := range restrictions(d.Store.Current().Document) {
		for key, names := range r.names() {
			passed[key] = append(passed[key], names...)
		}
	}
	var problems []error
	tools := sync.OnceValues(func() ([]bridge.Tool, error) { return offeredTools(ctx) })
	for _, r := range restrictions(doc) {
		for _, key := range []string{"lanes", "seats", "scope.instance", "scope.server"} {
			for _, name := range r.names()[key] {
				problems = append(problems, checkName(ctx, r.path+"."+key, name, known[key], passed[key]))
			}
		}
		problems = append(problems, r.checkTools(ctx, known["scope.server"], tools, passed["scope.tool"]))
		r.noteOtherLanes(ctx, seats)
	}
	return envelope.Join(problems...)
}

// gatewayNames returns what the gateway has, by the key of a rule that can name it.
func (d Desk) gatewayNames(ctx context.Context) (map[string][]string, error) {
	known := map[string][]string{"lanes": {policy.UserRole, policy.AdminRole}}
	users, err := d.Users(ctx, capability.MaxItems)
	if err != nil {
		return nil, err
	}
	for _, user := range users {
		known["seats"] = append(known["seats"], user.ID)
	}
	servers, err := d.Servers(ctx)
	for _, server := range servers {
		known["scope.server"] = append(known["scope.server"], server.Name)
	}
	return known, err
}

// checkName refuses what looks like a slip. Any other unknown name may be of something still to come.
func checkName(ctx context.Context, path, name string, known, passed []string) error {
	switch {
	case strings.ContainsAny(name, "*{") || slices.Contains(known, name):
	case len(suggest.Near(name, known)) > 0 && !slices.Contains(passed, name):
		return envelope.Invalid.New("policy.invalid", "%s: there is no %q, so the rule would restrict nothing; %s If it is new, create it, or a seat in it, first",
			path, name, suggest.Hint(name, known)).At(path)
	default:
		noteUnknown(ctx, path, name)
	}
	return nil
}

func noteUnknown(ctx context.Context, path, name string) {
	capability.Current(ctx).Note("policy.unknown_name", "%s: there is no %q, so the rule restricts nothing for it yet", path, name)
}

// restriction is a deny, or a grant that asks for approval or sets a rate.
type restriction struct {
	policy.Rule
	path string
}

func restricts(grant policy.Rule) bool { return grant.Approval || grant.Rate != nil }

func restrictions(doc policy.Document) (all []restriction) {
	for i, grant := range doc.Grants {
		if restricts(grant) {
			all = append(all, restriction{grant, fmt.Sprintf("grants[%d]", i)})
		}
	}
	for i, deny := range doc.Denies {
		all = append(all, restriction{deny, fmt.Sprintf("denies[%d]", i)})
	}
	return all
}

func (r restriction) names() map[string][]string {
	names := map[string][]string{"lanes": r.Lanes, "seats": r.Seats, "scope.server": r.Scope["server"], "scope.tool": r.Scope["tool"]}
	for _, instance := range r.Scope["instance"] { // of these, policy ignores the case of this one alone
		names["scope.instance"] = append(names["scope.instance"], strings.ToLower(instance))
	}
	return names
}

func (r restriction) noteOtherLanes(ctx context.Context, seats []identity.Seat) {
	for _, seat := range seats {
		if slices.Contains(r.Seats, seat.Name) && !slices.Contains(r.Lanes, seat.Lane) && !slices.Contains(r.Lanes, "*") {
			capability.Current(ctx).Note("policy.other_lane", "%s: the seat %s is in the lane %s, so the rule does not cover it", r.path, seat.Name, seat.Lane)
		}
	}
}
