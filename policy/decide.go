package policy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Policy is a Document made ready for deciding. It is immutable.
type Policy struct {
	Document Document
	// Revision is the document's number in mosaicd's store; 0 elsewhere.
	Revision int
	Digest   string

	grants, denies index
}

// New indexes doc. It does not check it: see Check.
func New(doc Document, revision int) *Policy {
	canonical, _ := json.Marshal(doc, json.Deterministic(true)) // plain data always marshals
	return &Policy{
		Document: doc, Revision: revision, Digest: envelope.Digest(canonical),
		grants: newIndex("grants", doc.Grants), denies: newIndex("denies", doc.Denies),
	}
}

// Query is one question to a policy.
type Query struct {
	Actor      Actor
	Capability string
	Access     Access
	// Target holds the canonical target.
	Target map[string]string
	// Partial asks whether the call could be allowed for some value of the target
	// fields that are left out.
	Partial bool
}

// Decision is a policy's answer, with the revision that gave it.
type Decision struct {
	Allowed bool `json:"allowed"`
	// Rule is the deciding rule, such as "grants[2]".
	Rule     string `json:"rule,omitzero"`
	Reason   string `json:"reason,omitzero"`
	Revision int    `json:"revision"`
	Digest   string `json:"digest"`
	// Limits holds the rate of every grant that covers the call. All apply.
	Limits []Limit `json:"-"`
	// Permits holds those of every grant that covers the call.
	Permits []Permit `json:"permits,omitzero"`
	// NeedsApproval says that a grant which covers the call requires a person, and
	// ApprovalLife is the shortest time that such a grant gives for it.
	NeedsApproval bool          `json:"needsApproval,omitzero"`
	ApprovalLife  time.Duration `json:"-"`
	// ApprovalID is for the engine to fill in: the approval that was asked for or used.
	ApprovalID string `json:"approvalId,omitzero"`
}

// Limit is a grant's rate. Key is the same for as long as the grant is unchanged.
type Limit struct {
	Key   string
	Calls int
	Per   time.Duration
}

// Decide answers q. Operators and admins write the policy, so it does not bind them.
func (p *Policy) Decide(q Query) Decision {
	d := Decision{Revision: p.Revision, Digest: p.Digest}
	switch {
	case q.Actor.Administers():
		d.Allowed, d.Rule = true, "operator"
		return d
	case q.Actor.Kind == Anonymous:
		d.Allowed, d.Rule = q.Access == Visitors, "visitor"
		return d
	case q.Access == Operators, q.Access == Visitors:
		d.Reason = q.Capability + " is for operators only"
		return d
	}
	for r := range p.denies.candidates(q, true) {
		if r.names(q.Capability, Granted) && r.inScope(q, false) {
			d.Rule, d.Reason = r.name, fmt.Sprintf("the rule %s forbids %s here", r.name, q.Capability)
			return d
		}
	}
	p.grant(q, &d)
	if !d.Allowed && (q.Access == Anyone || q.Access == Users && q.Actor.Kind == User) {
		d.Allowed, d.Rule = true, "anyone"
	}
	if !d.Allowed {
		d.Reason = p.whyNot(q)
	}
	return d
}

func (p *Policy) grant(q Query, d *Decision) {
	// Anyone may be able to sign up, so only a grant that names a user's role reaches them.
	for r := range p.grants.candidates(q, q.Actor.Kind != User) {
		if !r.names(q.Capability, q.Access) || !r.inScope(q, q.Partial) {
			continue
		}
		if !d.Allowed {
			d.Allowed, d.Rule = true, r.name
		}
		if r.limit.Calls > 0 && !slices.Contains(d.Limits, r.limit) {
			d.Limits = append(d.Limits, r.limit)
		}
		d.addTerms(r)
	}
}

// missedScope words what the first grant of q's capability accepts in the field that q misses.
func (p *Policy) missedScope(q, anywhere Query) string {
	for r := range p.grants.candidates(anywhere, q.Actor.Kind != User) {
		for _, s := range r.scope {
			if alone := (rule{scope: []scope{s}}); r.names(q.Capability, q.Access) && !alone.inScope(q, q.Partial) {
				return fmt.Sprintf(" (%s: %.200s)", s.field, strings.ReplaceAll(strings.Join(s.patterns, ", "), "{seat}", q.Actor.Name))
			}
		}
	}
	return ""
}

func (p *Policy) whyNot(q Query) string {
	lane, lanes := q.Actor.Lane, p.Lanes()
	anywhere := Query{Actor: q.Actor, Capability: q.Capability, Access: q.Access, Partial: true}
	var d Decision
	p.grant(anywhere, &d)
	switch {
	case d.Allowed:
		return fmt.Sprintf("the lane %q has %s, but this target is outside the scope of its grant%s", lane, q.Capability, p.missedScope(q, anywhere))
	case len(lanes) == 0:
		return "the policy grants nothing yet"
	case !slices.Contains(lanes, lane) && !slices.Contains(lanes, "*"):
		return fmt.Sprintf("the policy has no lane %q (it has %s)", lane, strings.Join(lanes[:min(len(lanes), 10)], ", "))
	case q.Access == Named:
		return fmt.Sprintf("%s is privileged, and no grant to the lane %q gives its full name", q.Capability, lane)
	}
	return fmt.Sprintf("the lane %q has no grant for %s", lane, q.Capability)
}

// Lanes returns the lanes that have a grant, sorted. The caller must not change them.
func (p *Policy) Lanes() []string { return p.grants.lanes }
