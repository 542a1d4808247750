package architecture

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/policy"
)

const module = "github.com/mosaicstack/mosaic/"

// rule bans imports. Patterns are separated by spaces, and one of ours starts with "./".
type rule struct {
	from, except, ban, why string
	// linked extends the ban to everything that the package pulls in.
	linked bool
}

var rules = []rule{
	{
		from: "./registry* ./policy* ./capability*", ban: "./adapter/* ./transport/* ./frontends/* net/http os/exec database/sql", linked: true,
		why: "the core is pure, and reaches the world through ports",
	},
	{from: "./adapter/* ./transport/*", ban: "./frontends/*", why: "an adapter serves every front-end alike"},
	{from: "./transport/*", ban: "./adapter/*", why: "a transport knows no provider"},
	{
		from: "./*", except: "./frontends/mosaic ./frontends/daemon ./frontends/bench ./examples/*", ban: "./capability/catalog",
		why: "everything but wiring is handed its catalog, so that users can add to it",
	},
	{
		from: "./frontends/cli ./frontends/httpapi ./frontends/mcp ./frontends/authapi", ban: "./adapter/* ./capability/engine ./capability/git ./capability/ci ./capability/comms", linked: true,
		why: "a protocol front-end reaches domains through an Invoker, and so never around policy",
	},
	{
		from: "./*", except: "./frontends/mosaicd ./frontends/cmd/mosaicd ./frontends/chatapi ./adapter/llm ./adapter/tracing", linked: true,
		ban: "github.com/anthropics/* github.com/openai/* github.com/zishang520/* go.opentelemetry.io/*",
		why: "they take minutes to compile, which only the mosaicd program should pay",
	},
	{
		from: "./frontends/cmd/mosaic ./frontends/mosaic", linked: true,
		ban: "./adapter/store modernc.org/* github.com/jackc/* github.com/prometheus/* github.com/riverqueue/* testing",
		why: "agents start the binary hundreds of times an hour",
	},
}

type pkg struct {
	path          string
	imports, deps []string
}

func fits(patterns, path string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool { return policy.Match(pattern, path) })
}

func violations(packages []pkg) (found []string) {
	for _, r := range rules {
		for _, p := range packages {
			imports := p.imports
			if r.linked {
				imports = p.deps
			}
			for _, imported := range imports {
				if fits(r.from, p.path) && !fits(r.except, p.path) && fits(r.ban, imported) {
					found = append(found, fmt.Sprintf("%s must not import %s: %s", p.path, imported, r.why))
				}
			}
		}
	}
	return found
}

func TestImportRules(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}}|{{join .Imports " "}}|{{join .Deps " "}}`, module+"...").Output()
	is.New(t).NoErr(err)
	var packages []pkg
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "./")) {
		parts := strings.Split(line, "|")
		packages = append(packages, pkg{parts[0], strings.Fields(parts[1]), strings.Fields(parts[2])})
	}
	is.New(t).True(len(packages) > 30)
	for _, violation := range violations(packages) {
		t.Error(violation)
	}
}

func TestAPlantedViolationIsFound(t *testing.T) {
	is.New(t).Equal(len(violations([]pkg{{path: "./capability/git", deps: []string{"os/exec"}}, {path: "./adapter/x", imports: []string{"./frontends/cli"}}})), 2)
}

func TestTopLevelFolders(t *testing.T) {
	entries, err := os.ReadDir("../../..")
	is.New(t).NoErr(err)
	for _, entry := range entries {
		if entry.IsDir() && !fits(".* adapter capability docs examples frontends policy registry transport", entry.Name()) {
			t.Errorf("%s is not one of the top-level folders", entry.Name())
		}
	}
}
