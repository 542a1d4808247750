package app_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/policy"
)

func TestEveryCapabilityIsDocumented(t *testing.T) {
	all := catalog.All()
	for _, d := range all.All() {
		t.Run(d.ID, func(t *testing.T) {
			is := is.New(t)
			is.True(slices.ContainsFunc(d.Examples, func(example string) bool { return strings.Contains(example, "mosaic "+d.Path) })) // it has an example
			is.True(regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`).MatchString(capability.ToolName(d.ID)))
			words := strings.Fields(d.Path)
			for i := 1; i < len(words); i++ {
				is.True(all.Group(strings.Join(words[:i], " ")) != "") // each group above it has a summary
			}
			names := map[string]bool{"idempotencyKey": true, "correlationId": true, "--format": true}
			for _, f := range d.Fields() {
				is.True(f.Help != "")
				is.True(!names[f.Name] && !names["--"+f.Flag]) // names and flags are unique
				names[f.Name], names["--"+f.Flag] = true, true
			}
		})
	}
}

func TestATakenIDOrCommandIsRefused(t *testing.T) {
	for want, spec := range map[string]capability.Spec{
		"have the id": {ID: "git.issue.view", Path: "own view"},
		"collide":     {ID: "own.view", Path: "git issue view"},
		"git.issue.":  {ID: "own.group", Path: "git issue"},
	} {
		t.Run(spec.ID, func(t *testing.T) {
			defer func() { is.New(t).True(strings.Contains(fmt.Sprint(recover()), want)) }()
			catalog.All().With(&capability.Definition{Spec: spec})
		})
	}
}

func TestThePackagedLanesCanBeApplied(t *testing.T) {
	is.New(t).NoErr(policy.Check(policy.Packaged(), catalog.All().Subjects()))
}
