package policy_test

import (
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/policy"
)

func TestRightsWordEveryTermOfTheActorsOwnRules(t *testing.T) {
	all := []string{"*"}
	p := policy.New(policy.Document{
		Grants: []policy.Rule{
			{Lanes: all, Capabilities: []string{"git.*"}, Scope: map[string][]string{"repo": {"b/*", "a/*"}}, Rate: &policy.Rate{Calls: 5, Per: "1m"}},
			{Lanes: all, Seats: []string{"lead"}, Capabilities: []string{"git.merge"}, Approval: true},
		},
		Denies: []policy.Rule{{Lanes: []string{"reader"}, Capabilities: []string{"git.view"}, Scope: map[string][]string{"repo": {"a/secret"}}}},
	}, 1)
	subjects := []policy.Subject{{ID: "git.view"}, {ID: "git.merge", Access: policy.Named}}
	const viewing = "where repo is a/* or b/*, 5 times in 1m"
	for actor, want := range map[policy.Actor]map[string]string{
		{Kind: policy.Seat, Name: "lead", Lane: "orchestrator"}: {"git.view": viewing, "git.merge": "anywhere, with approval within 1h0m0s"},
		{Kind: policy.Seat, Name: "intern", Lane: "reader"}:     {"git.view": viewing + ", but not where repo is a/secret"},
		{Kind: policy.User, Name: "ada", Lane: policy.UserRole}: {},
	} {
		is.New(t).Equal(p.Rights(actor, subjects), want)
	}
}
