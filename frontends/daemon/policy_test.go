package daemon_test

import (
	"slices"
	"testing"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func TestNoPolicyReplacesOneThatItsAuthorHasNotSeen(t *testing.T) {
	s := newSite(t)
	operator, admin := s.As(mosaictest.Operator), s.User("root", policy.AdminRole)
	apply := func(as capability.Invoker, lane string, replaces *int) string {
		doc := policy.Document{SchemaVersion: 1, Grants: []policy.Rule{{Lanes: []string{lane}, Capabilities: []string{"git.issue.list"}}}}
		_, err := policies.Apply.Call(t.Context(), as, policies.ApplyInput{Replacing: policies.Replacing{Replaces: replaces}, Document: doc})
		return envelope.CodeOf(err)
	}
	s.Equal(apply(operator, "a", nil), "") // over its own, as revision 2
	s.Equal(apply(admin, "b", nil), "policy.conflict")
	s.Equal(apply(admin, "a", nil), "") // it is in force already
	s.Equal(apply(admin, "b", new(2)), "")
	s.Equal(apply(operator, "c", new(2)), "policy.conflict")
	s.Equal(apply(admin, "c", new(2)), "policy.conflict")
	_, err := policies.Rollback.Call(t.Context(), operator, policies.RollbackInput{})
	s.Equal(envelope.CodeOf(err), "policy.conflict")

	codes, _ := capability.Each([]string{"d", "e", "f", "g"}, func(lane string) (string, error) { return apply(operator, lane, new(3)), nil })
	slices.Sort(codes)
	s.Equal(codes, []string{"", "policy.conflict", "policy.conflict", "policy.conflict"})
}
