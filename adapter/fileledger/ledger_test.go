package fileledger_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/fileledger"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/capability/operation/ledgertest"
)

func TestContract(t *testing.T) {
	ledgertest.Run(t, func(t *testing.T) operation.Ledger { return fileledger.Ledger{Dir: filepath.Join(t.TempDir(), "new")} })
}

func TestFilesArePrivateAndSurviveATornWrite(t *testing.T) {
	is := is.New(t)
	ledger := fileledger.Ledger{Dir: filepath.Join(t.TempDir(), "new")}
	save := func(e operation.Entry) (before operation.State) {
		claim, err := ledger.Hold(t.Context(), "a", "k")
		is.NoErr(err)
		defer claim.Release()
		e.Owner, e.Key, e.Digest = "a", "k", "d"
		is.NoErr(claim.Save(t.Context(), e))
		return claim.Entry().State
	}
	save(operation.Entry{Version: 1, State: operation.Pending})
	files, _ := filepath.Glob(ledger.Dir + "/*")
	is.Equal(len(files), 2)
	for _, path := range files {
		info, _ := os.Stat(path)
		is.Equal(info.Mode().Perm(), os.FileMode(0o600))
		whole, _ := os.ReadFile(path)
		is.NoErr(os.WriteFile(path, append(whole, whole[:len(whole)-4]...), 0o600))
	}
	key, err := ledger.Unresolved(t.Context(), "a", "d")
	is.NoErr(err)
	is.Equal(key, "k")
	is.Equal(save(operation.Entry{Version: 1, State: operation.Succeeded}), operation.Pending)
	is.Equal(save(operation.Entry{Version: 2, State: operation.Succeeded}), operation.Succeeded)
	_, err = ledger.Hold(t.Context(), "a", "k")
	is.True(err != nil && strings.Contains(err.Error(), "newer mosaic")) // and so not a free key
}
