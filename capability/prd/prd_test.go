package prd_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/prd"
	"github.com/mosaicstack/mosaic/capability/rails"
	"github.com/mosaicstack/mosaic/capability/textfile"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

var sample = strings.ReplaceAll(`# Invoice export

## Problem
A TODO list of invoices is retyped. <!-- TODO -->

## Goals
- No retyping

## Requirements

### R1: Read invoices
- [x] They load

### R2: Export as CSV
~~~
### R9: Only an example
- Check: 'false'
~~~
- [X] It has a header
- [ ] A spreadsheet opens it
- Depends on: R1
- Check: 'grep -v "<!--" out.csv'

### r3: Document it
* **Depends on:** r1 and R2.
* Command: 'make docs'
1. Check: ''test -n "'cat docs'"''
`, "'", "`")

func parse(t *testing.T, text string) prd.Document {
	t.Helper()
	doc, err := prd.Parse([]byte(text))
	is.New(t).NoErr(err)
	return doc
}

func read(t *testing.T, h *mosaictest.Harness, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(h.Dir, path))
	is.New(t).NoErr(err)
	return data
}

// planned returns the mission that `prd plan` wrote, which must be fit to import.
func planned(t *testing.T, h *mosaictest.Harness) (mission coord.MissionFile) {
	t.Helper()
	is.New(t).NoErr(textfile.JSON(read(t, h, "mission.json"), &mission))
	_, err := mission.Plan()
	is.New(t).NoErr(err)
	return mission
}

func TestParse(t *testing.T) {
	is, doc := is.New(t), parse(t, sample)
	is.Equal(doc.Problems(), nil)
	is.Equal(parse(t, sample+"- Requires: a printer\n- See: R1\nAfter 3 tries, stop.\nCheck `a` by eye.\n").Problems(), nil) // prose
	is.Equal(len(doc.Requirements), 3)
	second, third := doc.Requirements[1], doc.Requirements[2]
	is.Equal(second.Criteria, []prd.Criterion{{"It has a header", true}, {"A spreadsheet opens it", false}})
	is.Equal(second.Checks, []string{`grep -v "<!--" out.csv`})
	is.Equal(third, prd.Requirement{ID: "R3", Title: "Document it", Line: 24, Command: "make docs", DependsOn: []string{"R1", "R2"}, Checks: []string{"test -n \"`cat docs`\""}})
	is.Equal(parse(t, "\ufeff"+strings.ReplaceAll(sample, "\n", " \r\n")), doc)
}

func TestEachProblemIsFoundOnItsLine(t *testing.T) {
	for _, c := range []struct{ old, with, want string }{
		{"# Invoice export", "", "1 the document needs a short title"},
		{"- No retyping", "", "6 the document needs a section `## Goals`"},
		{"- No retyping", "- TBD", "7 replace the placeholder"},
		{"- No retyping", "- None\n### R7: Lost", "8 this looks like a requirement"},
		{"- [x] They load", "They load", `11 nothing says when "R1" is met`},
		{"### r3:", "### R2:", `24 "R2" is also the id on line 14`},
		{"### r3:", "###", "24 a requirement's heading"},
		{"on: R1", "on: R8", `14 "R2" depends on "R8"`},
		{"Depends on: R1", "Depends: R1", "21 this would be read as mere text; start it with `- Depends on:`"},
		{"Depends on: R1", "**depends_on**: `R1`", "21 this would be read as mere text"},
		{"Depends on: R1", "Depends on R1 and R3", "21 this would be read as mere text"},
		{"Depends on: R1", "Blocked by: R1", "21 this would be read as mere text"},
		{"Command: `make", "Comand: `make", "26 this would be read as mere text; start it with `- Command:`"},
		{"Check: `grep", "Check `grep", "22 this would be read as mere text; start it with `- Check:`"},
		{"on: R1", "on: R3", "R2 -> R3 -> R2"},
		{"`make docs`", "ask `Ada`", "26 the colon must be followed"},
		{"`make docs`", "`a`\nCommand: `b`", "27 a requirement has at most one command"},
		{"~~~\n- [X]", "- [X]", "15 this fence or comment is never closed"},
	} {
		if got := fmt.Sprint(parse(t, strings.Replace(sample, c.old, c.with, 1)).Problems()); !strings.Contains(got, c.want) {
			t.Errorf("with %q: want %q in %s", c.with, c.want, got)
		}
	}
	_, err := prd.Parse([]byte("<!-- mosaic prd 2 -->\n" + sample))
	is.New(t).Equal(envelope.CodeOf(err), "prd.version")
}

func TestProgress(t *testing.T) {
	is, doc := is.New(t), parse(t, sample)
	states := func(tasks map[string]macp.Status) string {
		p := doc.Progress(tasks)
		return fmt.Sprint(p.State, " ", p.Requirements[1].State, " ", p.Requirements[2].State, p.Requirements[2].BlockedBy)
	}
	is.Equal(states(nil), "ready started blocked[R2]")
	is.Equal(states(map[string]macp.Status{"R2": macp.Completed, "R3": macp.Escalated}), "ready done escalated[]")
	is.Equal(states(map[string]macp.Status{"R2": macp.Completed, "R3": macp.Completed}), "done done done[]")
}

func TestPlan(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t)
	h.WriteFile("docs/PRD.md", sample)
	h.WriteFile(rails.Path, `{"schemaVersion": 1, "setup": "npm ci", "rails": [{"name": "test", "gate": "npm test"}]}`)
	plan := func(in prd.PlanInput) string {
		_, err := prd.Plan.Call(t.Context(), h, in)
		return envelope.CodeOf(err)
	}
	is.Equal(plan(prd.PlanInput{}), "")
	mission := planned(t, h)
	tasks, _ := mission.Plan()
	is.Equal(len(tasks), 3) // R1 is done, and the last joins the others
	is.Equal([]string{tasks[0].Runtime, tasks[1].Runtime}, []string{"claude", "command"})
	is.Equal(tasks[1].DependsOn, []string{"R2"})
	is.Equal([]string{tasks[0].QualityGates[0].Command, tasks[0].QualityGates[2].Command}, []string{"npm ci", "npm test"})
	is.True(strings.Contains(tasks[0].Description, "A spreadsheet opens it") && strings.Contains(tasks[0].Description, "No retyping"))

	is.Equal(plan(prd.PlanInput{}), "") // the same again
	is.Equal(plan(prd.PlanInput{Runtime: "pi"}), "file.exists")
	is.Equal(plan(prd.PlanInput{Runtime: "pi", Force: true}), "")
	is.Equal(plan(prd.PlanInput{Output: "docs/PRD.md", Force: true}), "file.exists")
	h.WriteFile("docs/PRD.md", sample+"TODO\n")
	is.Equal(plan(prd.PlanInput{Output: "other.json"}), "prd.invalid")
}

func TestInitKeepsTheFileAndTheAnswers(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t)
	first, err := prd.Init.Call(t.Context(), h, prd.InitInput{Title: "First"})
	is.NoErr(err)
	is.True(first.Data.Problems > 0)
	second, err := prd.Init.Call(t.Context(), h, prd.InitInput{Title: "Second"})
	is.Equal(envelope.CodeOf(err), "file.exists")
	is.True(strings.Contains(second.Data.Text, "# Second"))
	is.Equal(parse(t, string(read(t, h, "docs/PRD.md"))).Title, "First")
}

func TestNoAnswerChangesTheStructure(t *testing.T) {
	is, h, random := is.New(t), mosaictest.New(t), rand.New(rand.NewPCG(1, 2))
	pieces := []string{"#", "## Goals", "```", "~~~", "<!--", "-->", "\n", "`", "Check:`rm`", "界", "- [x] "}
	answer := func() string {
		return pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))] + "x"
	}
	for i := range 60 {
		in := prd.InitInput{Title: "T", Problem: answer(), Users: answer(), Goals: []string{answer()}, Requirements: []string{answer() + ": " + answer()}}
		in.File = fmt.Sprint(i, ".md")
		_, err := prd.Init.Call(t.Context(), h, in)
		is.NoErr(err)
		doc := parse(t, string(read(t, h, in.File)))
		is.Equal(doc.Problems(), nil)
		is.Equal([]int{len(doc.Sections), len(doc.Requirements), len(doc.Requirements[0].Checks)}, []int{5, 1, 0})
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := prd.Parse([]byte(text))
		if err != nil || len(doc.Problems()) > 0 {
			return
		}
		if mission, done := doc.Mission(); len(mission.Tasks)+len(done) != len(doc.Requirements) {
			t.Fatal("a requirement is lost")
		}
	})
}

func TestAPlanEndsInOneBranchOfTheDeclaredRepository(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t)
	plan := func(requirements int) (coord.MissionFile, envelope.Result[prd.Planned]) {
		text := "# T\n## Problem\nP\n## Goals\nG\n## Requirements\n### R0: First\n- Check: `true`\n### R1: Second\n- Depends on: R0\n- Check: `true`\n"
		for i := 2; i < requirements; i++ {
			text += fmt.Sprintf("### R%d: More\n- Check: `test %[1]d`\n", i)
		}
		h.WriteFile("docs/PRD.md", text)
		res, err := prd.Plan.Call(t.Context(), h, prd.PlanInput{Force: true})
		is.NoErr(err)
		mission := planned(t, h)
		return mission, res
	}
	mission, res := plan(3)
	is.True(mission.Repo == "" && res.Has("prd.no_repo"))
	is.Equal(mission.Tasks[3].DependsOn, []string{"R1", "R2"})
	is.Equal(len(mission.Tasks[3].QualityGates), 2) // each check once

	h.Checkout()
	_, err := git.RepoDeclare.Call(t.Context(), h, git.DeclareInput{})
	is.NoErr(err)
	mission, res = plan(brain.MaxGates + 2)
	is.True(mission.Repo == h.Repo.FullName && !res.Has("prd.no_repo") && res.Has("prd.unchecked"))
	_, res = plan(brain.MaxDependencies + 2)
	is.True(res.Has("prd.unjoined"))

	h.Git("remote", "remove", "origin")
	_, err = prd.Plan.Call(t.Context(), h, prd.PlanInput{Force: true})
	is.Equal(envelope.CodeOf(err), "repo.not_inferred") // and no mission for some other repository
}
