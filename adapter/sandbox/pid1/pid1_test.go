package pid1

import (
	"fmt"
	"go/build"
	"os"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/seat"
)

func TestItListensAtTheRelay(t *testing.T) {
	is.New(t).Equal(fmt.Sprint("127.0.0.1:", Port), seat.Relay)
}

func TestOnlyExecutableFilesInAbsoluteFoldersAreFound(t *testing.T) {
	is, dir := is.New(t), t.TempDir()
	is.NoErr(os.MkdirAll(dir+"/folder/tool", 0o700))
	for folder, mode := range map[string]os.FileMode{"relative": 0o700, "plain": 0o600, "bin": 0o700} {
		is.NoErr(os.Mkdir(dir+"/"+folder, 0o700))
		is.NoErr(os.WriteFile(dir+"/"+folder+"/tool", nil, mode))
	}
	t.Chdir(dir)
	t.Setenv("PATH", fmt.Sprintf("relative::%s/folder:%[1]s/plain:%[1]s/bin", dir))
	path, err := lookPath("tool")
	is.NoErr(err)
	is.Equal(path, dir+"/bin/tool")
	_, err = lookPath("other")
	is.Equal(err, os.ErrNotExist)
}

// With any other import, much of the program would be initialized first.
func TestItImportsOnlyTheLowestPackages(t *testing.T) {
	is := is.New(t)
	pkg, err := build.ImportDir(".", 0)
	is.NoErr(err)
	is.Equal(pkg.Imports, []string{"errors", "os", "os/signal", "slices", "strconv", "sync", "syscall", "time", "unsafe"})
}
