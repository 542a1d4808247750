package policy

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
)

// NameRule describes what ValidName accepts.
const NameRule = "1 to 32 lower-case letters, digits, - or _, and start with a letter or digit"

var namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,31}$`) })

// ValidName reports whether name may be a seat or a lane.
func ValidName(name string) bool { return namePattern().MatchString(name) }

// Check refuses a document that would not do what its author expects, such as one
// with a pattern that matches none of the subjects. It reports every problem.
func Check(doc Document, subjects []Subject) error {
	c := checker{subjects: subjects}
	if doc.SchemaVersion != SchemaVersion {
		c.problem("schemaVersion", "must be %d", SchemaVersion)
	}
	for i, r := range doc.Grants {
		c.rule(fmt.Sprintf("grants[%d]", i), r, true)
	}
	for i, r := range doc.Denies {
		c.rule(fmt.Sprintf("denies[%d]", i), r, false)
	}
	return envelope.Join(c.problems[:min(len(c.problems), 20)]...)
}

type checker struct {
	subjects []Subject
	problems []error
}

func (c *checker) problem(path, format string, args ...any) {
	c.problems = append(c.problems, envelope.Invalid.New("policy.invalid", "%s: %s", path, fmt.Sprintf(format, args...)).At(path))
}

func (c *checker) rule(path string, r Rule, grant bool) {
	if len(r.Lanes) == 0 {
		c.problem(path+".lanes", `name at least one lane, or "*" for all`)
	}
	if slices.ContainsFunc(r.Lanes, func(lane string) bool { return lane != "*" && !ValidName(lane) }) {
		c.problem(path+".lanes", "each lane must be %s", NameRule)
	}
	if r.Seats != nil && len(r.Seats) == 0 || slices.ContainsFunc(r.Seats, func(seat string) bool { return !ValidName(seat) }) {
		c.problem(path+".seats", "leave it out for every seat, or list names that are %s", NameRule)
	}
	if len(r.Capabilities) == 0 {
		c.problem(path+".capabilities", "name at least one capability")
	}
	for _, pattern := range r.Capabilities {
		if reached := c.reach(path+".capabilities", pattern, grant); len(reached) > 0 {
			c.scope(path+".scope", r.Scope, pattern, reached)
			c.hosts(path+".scope.host", r, reached, grant)
		}
	}
	c.rate(path+".rate", r.Rate, grant)
	c.terms(path, r, grant)
}

// reach returns the subjects that pattern covers, and reports why if there are none.
func (c *checker) reach(path, pattern string, grant bool) (reached []Subject) {
	var ids, barred []string
	for _, s := range c.subjects {
		ids = append(ids, s.ID)
		switch {
		case !Match(pattern, s.ID):
		case grant && (s.Access == Operators || s.Access == Visitors || !reaches(pattern, s.ID, s.Access)):
			barred = append(barred, s.ID)
		default:
			reached = append(reached, s)
		}
	}
	switch {
	case len(reached) > 0:
	case len(barred) > 0:
		c.problem(path, "%q grants nothing: %s is for operators only, or is privileged and must be named in full", pattern, barred[0])
	default:
		c.problem(path, "%.80q matches no capability; %s", pattern, suggest.Hint(pattern, ids))
	}
	return reached
}

func (c *checker) scope(path string, scope map[string][]string, pattern string, reached []Subject) {
	var fields []string
	for _, s := range reached {
		fields = append(fields, s.Targets()...)
	}
	for _, field := range slices.Sorted(maps.Keys(scope)) {
		switch values := scope[field]; {
		case !slices.Contains(fields, field):
			c.problem(path+"."+field, "is not a target field of %s; %s", pattern, suggest.Hint(field, fields))
		case len(values) == 0 || slices.Contains(values, ""):
			c.problem(path+"."+field, "list at least one value, and no empty one")
		case slices.ContainsFunc(values, hasUnknownVariable):
			c.problem(path+"."+field, "{seat} is the only variable")
		case field == "repo" && slices.ContainsFunc(values, isNoRepo):
			c.problem(path+"."+field, "each value must look like owner/name or owner/*, with no host and no .git")
		case field == "owner" && slices.ContainsFunc(values, isNoOwner):
			c.problem(path+"."+field, "each value must be the name of a user or an organisation; owner/name goes in repo")
		case field == "ref" && slices.ContainsFunc(values, isNoRef) && slices.ContainsFunc(reached, func(s Subject) bool { return s.ID == push }):
			c.problem(path+"."+field, "a push names its ref in full, so each value must look like refs/heads/main or refs/tags/*")
		}
	}
}

func hasUnknownVariable(value string) bool {
	return strings.ContainsAny(strings.ReplaceAll(value, "{seat}", ""), "{}")
}

func isNoRef(value string) bool {
	return !strings.HasPrefix(value, "refs/") && !strings.HasPrefix(value, "*")
}

func (c *checker) rate(path string, rate *Rate, grant bool) {
	if rate == nil {
		return
	}
	if per, err := time.ParseDuration(rate.Per); !grant {
		c.problem(path, "only a grant takes a rate")
	} else if err != nil || per <= 0 || rate.Calls < 1 {
		c.problem(path, `must look like {"calls": 60, "per": "1m"}`)
	}
}
