//go:build e2e

package e2e

import (
	"testing"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
)

func TestForgeContract(t *testing.T) {
	t.Parallel()
	realGitea(t).Contract(t)
}

func TestForgeContractWithALowPageCap(t *testing.T) {
	t.Parallel()
	server, err := giteatest.Start(t.Context(), t.TempDir(), 7)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	server.Contract(t)
}
