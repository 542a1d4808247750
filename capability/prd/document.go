package prd

import (
	"slices"
	"strings"
)

// Document is a requirements document, without its comments.
type Document struct {
	Title        string
	Sections     []Section
	Requirements []Requirement
	// Placeholders holds the number of each line that still says TODO or TBD.
	Placeholders []int
	// strays are the problems that only reading shows.
	strays []Problem
}

// Section is a second-level heading with its text.
type Section struct {
	Heading, Text string
	Line          int
}

// Requirement is a third-level heading in the section Requirements, with what follows it.
type Requirement struct {
	// ID is in upper case, such as "R1".
	ID, Title string
	Line      int
	// Text is its description and criteria, as written.
	Text     string
	Criteria []Criterion
	// Checks are the commands that judge it, and Command, if any, does it in place of an agent.
	Checks    []string
	Command   string
	DependsOn []string
}

// Criterion is a box to tick.
type Criterion struct {
	Text string
	Met  bool
}

// Met counts the ticked criteria.
func (r Requirement) Met() (n int) {
	for _, c := range r.Criteria {
		if c.Met {
			n++
		}
	}
	return n
}

// Done reports whether it has criteria, and all are ticked.
func (r Requirement) Done() bool { return len(r.Criteria) > 0 && r.Met() == len(r.Criteria) }

// Section returns the section with a heading, in any letter case, or an empty one.
func (d Document) Section(heading string) Section {
	if i := slices.IndexFunc(d.Sections, func(s Section) bool { return strings.EqualFold(s.Heading, heading) }); i >= 0 {
		return d.Sections[i]
	}
	return Section{}
}
