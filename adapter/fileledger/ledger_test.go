package fileledger_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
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

// take holds a key, expects the request "d" under it, and saves it in each state.
func take(t *testing.T, ledger fileledger.Ledger, key string, states ...operation.State) operation.Claim {
	is := is.New(t)
	claim, err := ledger.Hold(t.Context(), "a", key)
	is.NoErr(err)
	claim.Expect("d")
	for _, state := range states {
		is.NoErr(claim.Save(t.Context(), operation.Entry{Version: 1, Owner: "a", Key: key, Digest: "d", State: state}))
	}
	return claim
}

func TestCallsThatSentNothingLeaveNothing(t *testing.T) {
	is, ledger := is.New(t), fileledger.Ledger{Dir: t.TempDir()}
	contents := func() map[string]string {
		all := map[string]string{}
		paths, _ := filepath.Glob(ledger.Dir + "/*")
		for _, path := range paths {
			data, err := os.ReadFile(path)
			is.NoErr(err)
			all[path] = string(data)
		}
		return all
	}
	for _, states := range [][]operation.State{{operation.Pending, operation.Succeeded}, {operation.Pending}, nil} {
		before := contents()
		take(t, ledger, "refused").Release()
		take(t, ledger, "unsent", operation.Pending, operation.Free).Release()
		first, second := take(t, ledger, "first", operation.Pending, operation.Free), take(t, ledger, "second")
		first.Release()
		second.Release()
		is.Equal(contents(), before)
		take(t, ledger, fmt.Sprint(states), states...).Release()
	}
}

func TestCallsThatSentNothingHideNoWrite(t *testing.T) {
	is, ledger := is.New(t), fileledger.Ledger{Dir: t.TempDir()}
	for round := range 40 {
		var wg sync.WaitGroup
		for _, key := range []string{"x", "y", "z"} {
			wg.Go(func() { take(t, ledger, key).Release() })
		}
		write := take(t, ledger, "write", operation.Pending)
		wg.Wait()
		key, err := ledger.Unresolved(t.Context(), "a", "d")
		is.NoErr(err)
		is.Equal(fmt.Sprint(round, key), fmt.Sprint(round, "write"))
		is.NoErr(write.Save(t.Context(), operation.Entry{Version: 1, Digest: "d", State: operation.Free}))
		write.Release()
	}
}
