package checkout

import (
	"strings"
	"testing"

	"github.com/mosaicstack/mosaic/capability/git"
)

func FuzzParseAddress(f *testing.F) {
	for _, remote := range []string{"git@[::1]:a/b.git", "https://u:p@h:1/x/a/b/", "ssh://-oBad/a/b", "]:", ""} {
		f.Add(remote)
	}
	f.Fuzz(func(t *testing.T, remote string) {
		a, ok := parseAddress(remote)
		if canonical, _ := git.CanonicalRepo(a.repo); ok && (canonical != a.repo || (a.host == "") == (a.base == "") || strings.HasPrefix(a.host, "-")) {
			t.Fatalf("%q gave %+v", remote, a)
		}
	})
}
