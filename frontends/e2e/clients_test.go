//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/frontends/httpapi"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

func withNodeModules(environ []string) []string {
	return append(slices.Clip(environ), "NODE_PATH="+filepath.Join(os.Getenv("MOSAIC_TOOLS"), "js/node_modules"))
}

func TestMCPWithTheTypeScriptClient(t *testing.T) {
	t.Parallel()
	for _, options := range [][]mosaictest.Option{nil, {mosaictest.Brokered()}} {
		s := newShell(t, options...)
		s.Forge.AddIssue(gittest.Issue{Title: "Thread"})
		is.New(t).Equal(strings.Split(output(t, "testdata", withNodeModules(s.Host.Environ), "node", "mcp-client.cjs", s.Repo.FullName), "\n"), []string{
			"git_issue_comment readOnly false requires number,body",
			"git_issue_view readOnly true requires number",
			"git_issue_comment succeeded false",
			"git_issue_comment succeeded false",
			"git_issue_view invalid true",
			"git_issue_view succeeded false",
			"1",
		})
	}
}

func TestAPublicValidatorAcceptsTheOpenAPIDocument(t *testing.T) {
	t.Parallel()
	validate := func(document string) error {
		cmd := exec.CommandContext(t.Context(), "node", "-e", `require("@apidevtools/swagger-parser").validate(JSON.parse(require("fs").readFileSync(0)))`)
		cmd.Env, cmd.Stdin = withNodeModules(os.Environ()), strings.NewReader(document)
		out, err := cmd.CombinedOutput()
		if err != nil {
			return fmt.Errorf("%w: %.2000s", err, out)
		}
		return nil
	}
	is, document := is.New(t), string(httpapi.OpenAPI(catalog.All()))
	is.NoErr(validate(document))
	is.True(validate(strings.Replace(document, `"responses"`, `"replies"`, 1)) != nil)
}
