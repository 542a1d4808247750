package policy_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

type scope = map[string][]string

func words(s string) []string { return strings.Fields(s) }

func TestDecide(t *testing.T) {
	p := policy.New(policy.Document{
		Grants: []policy.Rule{
			{Lanes: words("dev"), Capabilities: words("git.*"), Scope: scope{"repo": words("ACME/*")}},
			{Lanes: words("dev"), Capabilities: words("git.push"), Scope: scope{"ref": words("refs/heads/{seat}/*")}},
			{Lanes: words("dev"), Seats: words("lead"), Capabilities: words("git.merge audit.*")},
		},
		Denies: []policy.Rule{
			{Lanes: words("*"), Capabilities: words("*"), Scope: scope{"repo": words("acme/Vault")}},
			{Lanes: words("*"), Capabilities: words("*"), Scope: scope{"instance": words("Work"), "owner": words("Acme")}},
		},
	}, 7)
	for name, c := range map[string]struct {
		seat, lane, id string
		access         policy.Access
		target         map[string]string
		want           bool
	}{
		"in scope, in any case":          {"a", "dev", "git.view", policy.Granted, map[string]string{"repo": "Acme/Widgets"}, true},
		"out of scope":                   {"a", "dev", "git.view", policy.Granted, map[string]string{"repo": "acmecorp/x"}, false},
		"without the scoped field":       {"a", "dev", "git.view", policy.Granted, nil, false},
		"a deny wins, in any case":       {"lead", "dev", "git.merge", policy.Named, map[string]string{"repo": "ACME/vault"}, false},
		"a deny of an instance's owner":  {"a", "dev", "git.view", policy.Granted, map[string]string{"instance": "work", "repo": "acme/x"}, false},
		"an unknown lane":                {"a", "nope", "git.view", policy.Granted, map[string]string{"repo": "acme/x"}, false},
		"its own ref":                    {"a", "dev", "git.push", policy.Named, map[string]string{"ref": "refs/heads/a/x/y"}, true},
		"another seat's ref":             {"a", "dev", "git.push", policy.Named, map[string]string{"ref": "refs/heads/b/x"}, false},
		"a pattern is no privilege":      {"a", "dev", "git.merge", policy.Named, map[string]string{"repo": "acme/x"}, false},
		"the full name is":               {"lead", "dev", "git.merge", policy.Named, nil, true},
		"a seat's name alone is not":     {"lead", "other", "git.merge", policy.Named, nil, false},
		"no grant reaches an operator's": {"lead", "dev", "audit.list", policy.Operators, nil, false},
		"some need no grant":             {"a", "nope", "version", policy.Anyone, nil, true},
	} {
		d := p.Decide(policy.Query{Actor: policy.Actor{Kind: policy.Seat, Name: c.seat, Lane: c.lane}, Capability: c.id, Access: c.access, Target: c.target})
		if d.Allowed != c.want || d.Allowed == (d.Reason != "") || d.Revision != 7 || d.Digest != p.Digest {
			t.Errorf("%s: %+v", name, d)
		}
	}
}

func glob(pattern, s string) bool {
	return regexp.MustCompile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`) + `$`).MatchString(s)
}

// The index must decide as a plain reading of every rule would.
func TestDecideAgreesWithAPlainReading(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	pick := func(choices string) string { return words(choices)[r.IntN(len(words(choices)))] }
	rules := func(n int) (rules []policy.Rule) {
		for range n {
			rule := policy.Rule{Lanes: []string{pick("a b *")}, Capabilities: []string{pick("x.y x.z x.* *")}}
			if r.IntN(3) == 0 {
				rule.Seats = []string{pick("s t")}
			}
			if r.IntN(3) > 0 {
				rule.Scope = scope{"repo": {pick("o/p O/q o/* */p"), pick("o/p r/s")}}
			}
			rules = append(rules, rule)
		}
		return rules
	}
	allowed := 0
	for range 1000 {
		doc := policy.Document{Grants: rules(r.IntN(6)), Denies: rules(r.IntN(2))}
		seat, lane, id, repo := pick("s t"), pick("a b c"), pick("x.y x.z w"), pick("o/p o/Q r/s r/p")
		covers := func(rule policy.Rule) bool {
			return glob(rule.Lanes[0], lane) && (rule.Seats == nil || rule.Seats[0] == seat) && glob(rule.Capabilities[0], id) &&
				(rule.Scope == nil || slices.ContainsFunc(rule.Scope["repo"], func(p string) bool { return glob(strings.ToLower(p), strings.ToLower(repo)) }))
		}
		want := slices.ContainsFunc(doc.Grants, covers) && !slices.ContainsFunc(doc.Denies, covers)
		got := policy.New(doc, 1).Decide(policy.Query{Actor: policy.Actor{Kind: policy.Seat, Name: seat, Lane: lane}, Capability: id, Target: map[string]string{"repo": repo}})
		if got.Allowed != want {
			t.Fatalf("%s/%s %s %s under %+v: got %+v", seat, lane, id, repo, doc, got)
		}
		if want {
			allowed++
		}
	}
	is.New(t).True(allowed > 100 && allowed < 900) // both answers were tried
}

func FuzzMatch(f *testing.F) {
	f.Add("a*b*ab", "abab")
	f.Add("a*a", "a")
	f.Fuzz(func(t *testing.T, pattern, s string) {
		pattern, s = strings.ToValidUTF8(pattern, ""), strings.ToValidUTF8(s, "")
		if len(pattern) < 200 && policy.Match(pattern, s) != glob(pattern, s) {
			t.Fatalf("Match(%q, %q) is wrong", pattern, s)
		}
	})
}

func TestCheckRefusesWhatWouldNotWorkAsMeant(t *testing.T) {
	repo := func() []string { return words("instance repo owner") }
	subjects := []policy.Subject{
		{ID: "git.issue.list", Targets: repo}, {ID: "git.pr.merge", Access: policy.Named, Targets: repo}, {ID: "audit.list", Access: policy.Operators, Targets: repo},
		{ID: "git.repo.push", Targets: func() []string { return words("repo ref") }},
	}
	check := func(change func(*policy.Rule)) error {
		rule := policy.Rule{Lanes: words("dev"), Capabilities: words("git.* git.pr.merge"), Scope: scope{"repo": words("acme/* {seat}/x * acme* *-docs Acme/New.github acme/x.git*"), "owner": words("ac* {seat}")}, Rate: &policy.Rate{Calls: 1, Per: "1m"}}
		change(&rule)
		return policy.Check(policy.Document{SchemaVersion: 1, Grants: []policy.Rule{rule}}, subjects)
	}
	is.New(t).NoErr(check(func(*policy.Rule) {}))
	for field, values := range (scope{
		"repo":  {"acme", "acme/", "/x", "acme/x ", "acme/x.git", "acme/x.GIT", "*.git", "acme/x?", "acme/[ab]", "acme/a,b", "git@host:acme/x", "https://host/acme/x"},
		"owner": {"acme/x", "acme/*", "@acme"},
	}) {
		for _, value := range values {
			err := check(func(r *policy.Rule) { r.Scope = scope{field: {value}} })
			if err == nil || !strings.Contains(err.Error(), field+": each value must") {
				t.Errorf("the %s %q gives %v", field, value, err)
			}
		}
	}
	for want, change := range map[string]func(*policy.Rule){
		`did you mean "git.issue.list"`: func(r *policy.Rule) { r.Capabilities = words("git.isue.list") },
		`"git.pr.*" grants nothing`:     func(r *policy.Rule) { r.Capabilities = words("git.pr.*") },
		`"audit.list" grants nothing`:   func(r *policy.Rule) { r.Capabilities = words("audit.list") },
		"at least one lane":             func(r *policy.Rule) { r.Lanes = nil },
		"leave it out for every seat":   func(r *policy.Rule) { r.Seats = []string{} },
		`did you mean "repo"`:           func(r *policy.Rule) { r.Scope = scope{"repos": words("a/b")} },
		"at least one value":            func(r *policy.Rule) { r.Scope = scope{"repo": {}} },
		"names its ref in full": func(r *policy.Rule) {
			r.Capabilities, r.Scope = words("git.*"), scope{"ref": words("refs/heads/a main")}
		},
		"the only variable": func(r *policy.Rule) { r.Scope = scope{"repo": words("{lane}/x")} },
		"grants[0].rate":    func(r *policy.Rule) { r.Rate.Per = "minute" },
	} {
		if err := check(change); envelope.StatusOf(err) != envelope.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
