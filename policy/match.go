package policy

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// caseless lists the target fields that are compared without regard to case.
var caseless = []string{"instance", "repo", "owner", "host"}

type rule struct {
	name         string
	capabilities []string
	scope        []scope
	limit        Limit
	permits      []Permit
	// approval is how long an approval lasts, or 0 if none is needed.
	approval time.Duration
}

type scope struct {
	field    string
	patterns []string
}

// holder is whom a rule is filed under. An empty seat or repo means any.
type holder struct{ lane, seat, repo string }

// index files rules by lane, seat and literal repository, so that a decision does
// not slow down as grants for others are added.
type index struct {
	rules map[holder][]*rule
	// everywhere ignores the repository, for partial queries.
	everywhere map[holder][]*rule
	lanes      []string
}

func newIndex(list string, rules []Rule) index {
	ix := index{rules: map[holder][]*rule{}, everywhere: map[holder][]*rule{}}
	for i, source := range rules {
		r := compile(fmt.Sprintf("%s[%d]", list, i), source)
		ix.lanes = append(ix.lanes, source.Lanes...)
		for _, lane := range source.Lanes {
			for _, seat := range orAny(source.Seats) {
				h := holder{lane: lane, seat: seat}
				ix.everywhere[h] = append(ix.everywhere[h], r)
				for _, h.repo = range orAny(r.literalRepos()) {
					ix.rules[h] = append(ix.rules[h], r)
				}
			}
		}
	}
	slices.Sort(ix.lanes)
	ix.lanes = slices.Compact(ix.lanes)
	return ix
}

func orAny(names []string) []string {
	if len(names) == 0 {
		return []string{""}
	}
	return names
}

func compile(name string, source Rule) *rule {
	r := &rule{name: name, capabilities: source.Capabilities, permits: source.Permits, approval: source.approvalLife()}
	for field, patterns := range source.Scope {
		s := scope{field: field}
		for _, pattern := range patterns {
			s.patterns = append(s.patterns, fold(field, pattern))
		}
		r.scope = append(r.scope, s)
	}
	if source.Rate != nil {
		canonical, _ := json.Marshal(source, json.Deterministic(true))
		per, _ := time.ParseDuration(source.Rate.Per) // Check refuses a bad one
		r.limit = Limit{Key: envelope.Digest(canonical), Calls: source.Rate.Calls, Per: per}
	}
	return r
}

// literalRepos returns the rule's repositories if none of them is a pattern.
func (r *rule) literalRepos() []string {
	for _, s := range r.scope {
		if s.field == "repo" && !slices.ContainsFunc(s.patterns, func(p string) bool { return strings.ContainsAny(p, "*{") }) {
			return s.patterns
		}
	}
	return nil
}

// candidates yields the rules that could cover q, some perhaps twice.
func (ix index) candidates(q Query, everyLane bool) iter.Seq[*rule] {
	filed, repos := ix.rules, slices.Compact([]string{fold("repo", q.Target["repo"]), ""})
	if q.Partial && q.Target["repo"] == "" {
		filed = ix.everywhere
	}
	lanes := []string{q.Actor.Lane, "*"}
	if !everyLane {
		lanes = lanes[:1]
	}
	return func(yield func(*rule) bool) {
		for _, lane := range lanes {
			for _, seat := range [...]string{q.Actor.Name, ""} {
				for _, repo := range repos {
					for _, r := range filed[holder{lane, seat, repo}] {
						if !yield(r) {
							return
						}
					}
				}
			}
		}
	}
}

func (r *rule) names(id string, access Access) bool {
	return slices.ContainsFunc(r.capabilities, func(pattern string) bool { return reaches(pattern, id, access) })
}

func reaches(pattern, id string, access Access) bool {
	return pattern == id || access != Named && Match(pattern, id)
}

// inScope reports whether the target fits. A field that it lacks counts as ifAbsent.
func (r *rule) inScope(q Query, ifAbsent bool) bool {
	for _, s := range r.scope {
		value, ok := q.Target[s.field]
		if !ok && s.field == "owner" { // a rule about an owner covers its repositories
			value, _, ok = strings.Cut(q.Target["repo"], "/")
		}
		value = fold(s.field, value)
		accepts := func(pattern string) bool {
			return Match(strings.ReplaceAll(pattern, "{seat}", fold(s.field, q.Actor.Name)), value)
		}
		if !ok && !ifAbsent || ok && !slices.ContainsFunc(s.patterns, accepts) {
			return false
		}
	}
	return true
}

func fold(field, value string) string {
	if slices.Contains(caseless, field) {
		return strings.ToLower(value)
	}
	return value
}

// Match reports whether s fits pattern, in which * matches any run of characters,
// slashes and dots included.
func Match(pattern, s string) bool {
	head, rest, starred := strings.Cut(pattern, "*")
	if !starred {
		return pattern == s
	}
	s, ok := strings.CutPrefix(s, head)
	for ok {
		var part string
		if part, rest, starred = strings.Cut(rest, "*"); !starred {
			return strings.HasSuffix(s, part)
		}
		_, s, ok = strings.Cut(s, part)
	}
	return false
}
