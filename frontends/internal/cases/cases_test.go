package cases_test

import (
	"slices"
	"testing"

	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/frontends/internal/cases"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

func TestEveryCapabilityPassesTheControls(t *testing.T) {
	all := cases.All()
	for _, d := range catalog.All().All() {
		t.Run(d.ID, func(t *testing.T) {
			t.Parallel()
			i := slices.IndexFunc(all, func(c mosaictest.Case) bool { return c.Definition == d })
			if i < 0 {
				t.Fatal("it has no case; add one to this package")
			}
			all[i].Controls(t)
		})
	}
}
