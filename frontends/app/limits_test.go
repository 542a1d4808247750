package app_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/catalog"
)

// The last table of the page of limits comes from the catalog.
func TestTheLimitsOfFieldsAreCurrent(t *testing.T) {
	const path, heading = "../../docs/limits.md", "| Commands | Most |\n|---|---|\n"
	page, err := os.ReadFile(path)
	is.New(t).NoErr(err)
	prose, table, found := strings.Cut(string(page), heading)
	is.New(t).True(found)
	if want := fieldLimits(); *update {
		is.New(t).NoErr(os.WriteFile(path, []byte(prose+heading+want), 0o666))
	} else if table != want {
		t.Errorf("%s is out of date; if the change is meant, run `make docs`", path)
	}
}

func fieldLimits() (table string) {
	groups := map[string][]string{}
	for _, d := range catalog.All().All() {
		words := strings.Fields(d.Path)
		group := strings.Join(words[:max(len(words)-1, 1)], " ")
		for _, f := range d.Fields() {
			if f.Max() != "" {
				groups[group] = append(groups[group], fmt.Sprintf("`%s` %s%s", f.Name, f.Max(), unitOf(f)))
			}
		}
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		table += fmt.Sprintf("| `%s` | %s |\n", group, strings.Join(slices.Compact(slices.Sorted(slices.Values(groups[group]))), ", "))
	}
	return table
}

func unitOf(f capability.Field) string {
	switch {
	case f.Type.Name() == "Value":
		return " bytes"
	case f.Kind == capability.Strings, f.Kind == capability.Files, f.Kind == capability.Document:
		return " items"
	}
	return ""
}
