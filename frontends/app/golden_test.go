package app_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/capability/discovery"
	"github.com/mosaicstack/mosaic/frontends/app"
	"github.com/mosaicstack/mosaic/frontends/cli"
)

var update = flag.Bool("update", false, "rewrite the reference and the snapshots")

// golden requires dir to hold exactly the given files.
func golden(t *testing.T, dir string, want map[string]string) {
	is := is.New(t)
	if *update {
		is.NoErr(os.RemoveAll(dir))
		is.NoErr(os.MkdirAll(dir, 0o777))
		for name, content := range want {
			is.NoErr(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
		}
	}
	for name, content := range want {
		if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != content {
			t.Errorf("%s is out of date; if the change is meant, run `make docs`", filepath.Join(dir, name))
		}
	}
	files, err := os.ReadDir(dir)
	is.NoErr(err)
	is.Equal(len(files), len(want)) // nothing is left of a capability that is gone
}

func TestReferenceIsCurrent(t *testing.T) {
	golden(t, "../../docs/reference", cli.Reference(cli.Env{Catalog: catalog.All(), Commands: app.Commands()}))
}

// A change to an id, a command or a schema shows up as a diff of its snapshot.
func TestCatalogSnapshots(t *testing.T) {
	snapshots := map[string]string{}
	for _, d := range catalog.All().All() {
		text, err := json.Marshal(discovery.Describe(d), jsontext.WithIndent(" "))
		is.New(t).NoErr(err)
		snapshots[d.ID+".json"] = string(text) + "\n"
	}
	golden(t, "testdata/catalog", snapshots)
}
