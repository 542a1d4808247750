package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Rights returns, by id, the terms on which an actor may call each subject, in words. Those
// that it may never call are left out. Two policies give an actor the same rights if this is the same.
func (p *Policy) Rights(actor Actor, subjects []Subject) map[string]string {
	grants, denies := covering(p.Document.Grants, actor, actor.Kind != User), covering(p.Document.Denies, actor, true)
	rights := map[string]string{}
	for _, s := range subjects {
		if !p.Decide(Query{Actor: actor, Capability: s.ID, Access: s.Access, Partial: true}).Allowed {
			continue
		}
		rights[s.ID] = "anywhere" // it may need no grant
		if terms := termsFor(grants, s.ID, s.Access); terms != "" {
			rights[s.ID] = terms
		}
		if exceptions := termsFor(denies, s.ID, Granted); exceptions != "" {
			rights[s.ID] += ", but not " + exceptions
		}
	}
	return rights
}

func covering(rules []Rule, actor Actor, everyLane bool) (own []Rule) {
	for _, r := range rules {
		inLane := slices.Contains(r.Lanes, actor.Lane) || everyLane && slices.Contains(r.Lanes, "*")
		if inLane && (len(r.Seats) == 0 || slices.Contains(r.Seats, actor.Name)) {
			own = append(own, r)
		}
	}
	return own
}

// termsFor words the rules that name a capability, whatever their order.
func termsFor(rules []Rule, id string, access Access) string {
	var terms []string
	for _, r := range rules {
		if (&rule{capabilities: r.Capabilities}).names(id, access) {
			terms = append(terms, r.words())
		}
	}
	slices.Sort(terms)
	return strings.Join(slices.Compact(terms), "; or ")
}

func (r Rule) words() string {
	var scopes []string
	for _, field := range slices.Sorted(maps.Keys(r.Scope)) {
		scopes = append(scopes, field+" is "+strings.Join(slices.Sorted(slices.Values(r.Scope[field])), " or "))
	}
	words := "anywhere"
	if scopes != nil {
		words = "where " + strings.Join(scopes, " and ")
	}
	if r.Rate != nil {
		words += fmt.Sprintf(", %d times in %s", r.Rate.Calls, r.Rate.Per)
	}
	for _, permit := range slices.Sorted(slices.Values(r.Permits)) {
		words += ", with the permit " + string(permit)
	}
	if r.Approval {
		words += ", with approval within " + r.approvalLife().String()
	}
	return words
}
