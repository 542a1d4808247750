package policy

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability/suggest"
)

// Permit is something that a capability does only if a grant names it. Whether a call
// needs one may show only as it runs, so its handler asks for it.
type Permit string

// The permits.
const (
	// DefaultBranch allows a push to the repository's default branch.
	DefaultBranch Permit = "default-branch"
	// DeleteRef allows a push that deletes a ref.
	DeleteRef Permit = "delete"
	// Tags allows a push to a tag.
	Tags Permit = "tags"
	// PrivateAddress allows a connection to an address that is not on the internet.
	PrivateAddress Permit = "private-address"
)

const push = "git.repo.push"

// askers lists the capabilities that ask for each permit.
func askers() map[string][]string {
	return map[string][]string{
		string(DefaultBranch): {push}, string(DeleteRef): {push}, string(Tags): {push},
		string(PrivateAddress): {"egress.connect", "egress.model"},
	}
}

const (
	defaultApprovalLife = time.Hour
	longestApprovalLife = 7 * 24 * time.Hour
)

// approvalLife returns 0 if r needs no approval. Check refuses a life that cannot be read.
func (r Rule) approvalLife() time.Duration {
	if !r.Approval {
		return 0
	}
	life, _ := time.ParseDuration(r.ApprovalExpires)
	return cmp.Or(max(life, 0), defaultApprovalLife)
}

// addTerms adds the permits and the need for approval of a grant that covers the call.
func (d *Decision) addTerms(r *rule) {
	for _, permit := range r.permits {
		if !slices.Contains(d.Permits, permit) {
			d.Permits = append(d.Permits, permit)
		}
	}
	if r.approval > 0 {
		d.NeedsApproval, d.ApprovalLife = true, min(r.approval, cmp.Or(d.ApprovalLife, r.approval))
	}
}

func (c *checker) terms(path string, r Rule, grant bool) {
	if !grant && (r.Approval || len(r.Permits) > 0) {
		c.problem(path, "only a grant takes approval or permits")
	}
	if life, err := time.ParseDuration(r.ApprovalExpires); r.ApprovalExpires != "" && (!r.Approval || err != nil || life <= 0 || life > longestApprovalLife) {
		c.problem(path+".approvalExpires", `needs "approval": true, and must look like "30m", up to "168h"`)
	}
	for _, permit := range r.Permits {
		ids, known := askers()[string(permit)]
		if !known {
			c.problem(path+".permits", "%.40q is no permit; %s", permit, suggest.Hint(string(permit), slices.Sorted(maps.Keys(askers()))))
		} else if !slices.ContainsFunc(ids, func(id string) bool { return (&rule{capabilities: r.Capabilities}).names(id, Granted) }) {
			c.problem(path+".permits", "%s applies only to %s", permit, strings.Join(ids, " and "))
		}
	}
}

// hosts keeps a forgotten scope from opening the whole network.
func (c *checker) hosts(path string, r Rule, reached []Subject, grant bool) {
	if !slices.ContainsFunc(reached, func(s Subject) bool { return s.Access == Named && slices.Contains(s.Targets(), "host") }) {
		return
	}
	if grant && r.Scope["host"] == nil {
		c.problem(path, `name the hosts, such as ["pkg.example.test", "*.example.org"]`)
	}
	if slices.ContainsFunc(r.Scope["host"], isNoHost) {
		c.problem(path, `each value must be a name or an address alone, with no scheme, port or final dot; ports go in "port"`)
	}
}

func isNoHost(value string) bool {
	return strings.ContainsAny(value, "/[] ") || strings.Count(value, ":") == 1 || strings.HasSuffix(value, ".")
}
