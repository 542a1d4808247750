package rails

import (
	"os"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/shell"
)

func TestTheGoFormatRailFailsOnWhatGofmtCannotRead(t *testing.T) {
	is, dir := is.New(t), t.TempDir()
	for source, want := range map[string]int{"package a\n": 0, "package  a\n": 1, "package\n": 1} {
		is.NoErr(os.WriteFile(dir+"/a.go", []byte(source), 0o600))
		run, err := shell.Shell{Dir: dir}.Run(t.Context(), goRecipe(folder{FS: files()}).format)
		is.NoErr(err)
		is.Equal(run.ExitCode, want)
	}
}
