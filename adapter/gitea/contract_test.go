package gitea_test

import (
	"fmt"
	"testing"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
)

// The end-to-end suite runs the same contract on real Gitea.
func TestContractOnTheSimulator(t *testing.T) {
	for _, pageCap := range []int{giteatest.DefaultPageCap, 7} {
		server := giteatest.Simulate(pageCap)
		t.Cleanup(server.Stop)
		t.Run(fmt.Sprint("page cap ", pageCap), server.Contract)
		t.Run(fmt.Sprint("Actions with page cap ", pageCap), server.ActionsContract)
	}
}
