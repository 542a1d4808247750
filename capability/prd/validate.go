package prd

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// maxProblems is how many problems one verdict names.
const maxProblems = 50

// Problem is something that keeps a document from being planned.
type Problem struct {
	Line    int
	Message string
}

// Problems returns all that is wrong or missing, in the order of the lines.
func (d Document) Problems() []Problem {
	problems := slices.Clone(d.strays)
	check := func(ok bool, line int, format string, args ...any) {
		if !ok {
			problems = append(problems, Problem{max(line, 1), fmt.Sprintf(format, args...)})
		}
	}
	check(brain.CheckTitle(&d.Title) == nil, 1, "the document needs a short title, as in `# Invoice export`")
	for _, heading := range []string{"Problem", "Goals"} {
		section := d.Section(heading)
		check(section.Text != "", section.Line, "the document needs a section `## %s` with some text", heading)
	}
	check(len(d.Requirements) > 0, d.Section("Requirements").Line, "the document needs a section `## Requirements` with at least one, as in `### R1: Export as CSV`")
	for _, line := range d.Placeholders {
		check(false, line, "replace the placeholder")
	}
	byID := d.byID()
	for _, r := range d.Requirements {
		check(byID[r.ID].Line == r.Line, r.Line, "%.64q is also the id on line %d; give each requirement its own", r.ID, byID[r.ID].Line)
		check(len(r.Criteria)+len(r.Checks) > 0, r.Line, "nothing says when %.64q is met; add a line `- [ ] ...` or a line `- Check: ...`", r.ID)
		for _, id := range r.DependsOn {
			check(byID[id].Line > 0, r.Line, "%.64q depends on %.64q, which is no requirement's id", r.ID, id)
		}
	}
	problems = append(problems, d.cycle(byID)...)
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return problems
}

// byID returns the first requirement with each id.
func (d Document) byID() map[string]Requirement {
	byID := make(map[string]Requirement, len(d.Requirements))
	for _, r := range slices.Backward(d.Requirements) {
		byID[r.ID] = r
	}
	return byID
}

func (d Document) cycle(byID map[string]Requirement) []Problem {
	ids := make([]string, len(d.Requirements))
	for i, r := range d.Requirements {
		ids[i] = r.ID
	}
	if err := brain.CheckGraph(ids, func(id string) ([]string, error) { return byID[id].DependsOn, nil }); err != nil {
		return []Problem{{d.Section("Requirements").Line, envelope.Classify(err, envelope.Invalid).Message}}
	}
	return nil
}

// verdict turns the problems into an error that editors can follow.
func (d Document) verdict(path string) error {
	var errs []error
	for i, p := range d.Problems() {
		if i == maxProblems {
			errs = append(errs, envelope.Invalid.New("prd.invalid", "there are more; correct these first"))
			break
		}
		errs = append(errs, envelope.Invalid.New("prd.invalid", "%s:%d: %s", path, p.Line, p.Message))
	}
	return envelope.Join(errs...)
}

// Checked describes a document that is valid.
type Checked struct {
	Path         string `json:"path"`
	Valid        bool   `json:"valid"`
	Requirements int    `json:"requirements"`
}

// Validate checks a document.
var Validate = capability.Define(capability.Spec{
	ID: "prd.validate", Summary: "Check that a requirements document is complete, and name each problem's line",
	Description: "It needs a title, a problem, goals, and requirements that each have an id and a criterion or a check. " +
		"A placeholder, an unknown dependency and a cycle are problems too.",
	Examples: []string{"mosaic prd validate", "mosaic prd validate docs/export.md"},
	Effect:   capability.Read, Place: capability.OnSeat, Access: policy.Anyone,
}, func(_ context.Context, desk Desk, in FileInput) (Checked, error) {
	doc, err := desk.load(in)
	if err != nil {
		return Checked{}, err
	}
	return Checked{in.File, true, len(doc.Requirements)}, doc.verdict(in.File)
})
