package policies

import (
	"context"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/policy"
)

// Change is what becomes of the right to call one capability.
type Change struct {
	// Change is "gains", "loses" or, for other terms, "changes".
	Change     string `json:"change" view:"column"`
	Capability string `json:"capability" view:"column"`
	// Before and After are the terms, such as a scope. Without the right they are empty.
	Before string `json:"before" view:"flex"`
	After  string `json:"after" view:"flex"`
}

// Impact is the changes that some seats of a lane have in common. With no seats, it is about every user.
type Impact struct {
	Lane    string   `json:"lane" view:"column"`
	Seats   []string `json:"seats" view:"flex"`
	Changes []Change `json:"changes" view:"block"`
}

// Previewed compares a policy with the one in force.
type Previewed struct {
	// Revision is the one in force, and Same says that the two documents are equal.
	Revision int      `json:"revision"`
	Same     bool     `json:"same"`
	Impacts  []Impact `json:"impacts"`
}

// PreviewInput is a whole policy.
type PreviewInput struct {
	Document policy.Document `json:"document" role:"input" validate:"required" help:"The policy, as JSON"`
}

// Preview checks a policy, and says what it would change.
var Preview = capability.Define(capability.Spec{
	ID: "policy.preview", Summary: "Check a policy, and see which seats would gain or lose what",
	Description: "It changes nothing. A wider or narrower scope, rate, permit or approval counts as a change.",
	Examples:    []string{"mosaic policy preview --input policy.json"},
	Effect:      capability.Read, Access: policy.Operators, Credential: capability.ServiceCredential,
}, func(ctx context.Context, desk Desk, in PreviewInput) (Previewed, error) {
	if err := desk.check(ctx, in.Document); err != nil {
		return Previewed{}, err
	}
	subjects := desk.Catalog.Subjects()
	old, next := desk.Store.Current(), policy.New(in.Document, 0)
	compare := func(actor policy.Actor) []Change {
		return changes(subjects, old.Rights(actor, subjects), next.Rights(actor, subjects))
	}
	out := Previewed{Revision: old.Revision, Same: old.Digest == next.Digest}
	for _, seat := range desk.Roster.Seats() {
		out.add(Impact{seat.Lane, []string{seat.Name}, compare(seat.Actor())})
	}
	if users := compare(policy.Actor{Kind: policy.User, Lane: policy.UserRole}); users != nil {
		out.Impacts = append(out.Impacts, Impact{Lane: policy.UserRole, Changes: users})
	}
	return out, nil
})

func (p *Previewed) add(impact Impact) {
	i := slices.IndexFunc(p.Impacts, func(other Impact) bool {
		return other.Lane == impact.Lane && slices.Equal(other.Changes, impact.Changes)
	})
	if i >= 0 {
		p.Impacts[i].Seats = append(p.Impacts[i].Seats, impact.Seats...)
	} else if impact.Changes != nil {
		p.Impacts = append(p.Impacts, impact)
	}
}

func changes(subjects []policy.Subject, before, after map[string]string) (all []Change) {
	for _, s := range subjects {
		c := Change{"changes", s.ID, before[s.ID], after[s.ID]}
		switch {
		case c.Before == c.After:
			continue
		case c.Before == "":
			c.Change = "gains"
		case c.After == "":
			c.Change = "loses"
		}
		all = append(all, c)
	}
	return all
}
