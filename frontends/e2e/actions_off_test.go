//go:build e2e

package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

func TestActionsThatAreOffAreNamedAsTheCause(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.Forge.EnableActions()
	s.Forge.Call(giteatest.Admin, http.MethodPatch, "~", map[string]bool{"has_actions": false}, nil)
	for _, command := range []string{"run list", "run view 1", "run logs --ref main", "run start --branch main", "queue view"} {
		expect(t, s.onRepo(strings.Fields("ci "+command)...), envelope.Unavailable, "ci.disabled")
	}
}
