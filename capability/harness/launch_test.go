package harness_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/agent"
	"github.com/mosaicstack/mosaic/capability/harness"
	"github.com/mosaicstack/mosaic/capability/migrate/reference"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

func (h home) launch(name string, args ...string) harness.Launch {
	is, client := is.New(h.t), h.As(policy.Reader)
	reg, err := registry.NewResolver(h.Host).Registry()
	is.NoErr(err)
	desk := harness.Desk{Host: h.Host, Registry: reg, Catalog: client.Catalog(), Invoker: client, Write: agent.Machine{}.Write}
	plan, err := desk.Launch(h.t.Context(), name, harness.Request{Args: args, Dir: h.Dir})
	is.NoErr(err)
	is.NoErr(desk.Apply(plan.Files))
	return plan
}

// fileIn returns the text of the file that an argument names, perhaps after a flag.
func fileIn(arg string) string {
	text, _ := os.ReadFile(arg[strings.IndexByte(arg, '/'):])
	return string(text)
}

func TestLaunchMergesTheUsersFlags(t *testing.T) {
	is, h := is.New(t), newHome(t)
	h.WriteFile(h.Host.ConfigPath(), `{"harnessConfig": {"claude": {"secureStorageDir": "~/vault"}}}`)
	h.WriteFile("mine.json", `{"env": {"KEY": "CANARY"}}`)
	h.WriteFile(h.Host.ConfigDir()+"/runtime/pi/goal-extension.ts", "// from an older release")

	plan := h.launch(harness.Claude, "--settings", "mine.json", "-p", "--", "--settings=x")
	is.Equal(plan.Env, []string{"CLAUDE_SECURESTORAGE_CONFIG_DIR=" + h.Host.Home + "/vault"}) // and no default is passed on
	is.Equal(plan.Args[3:], []string{"-p", "--", "--settings=x"})
	is.True(strings.Contains(fileIn(plan.Args[0]), "CANARY") && strings.Contains(fileIn(plan.Args[0]), "mosaic harness hook"))
	is.True(strings.Contains(fileIn(plan.Args[2]), "- mosaic git issue list | view\n") && !strings.Contains(strings.Join(plan.Args, ""), "CANARY"))

	is.True(strings.Contains(fileIn(h.launch(harness.Pi).Args[3]), "mosaic_goal_report"))
	is.Equal(h.launch(harness.Pi, "list").Args, []string{"list"})
}

func TestAgentsGetTheDocumentsOutsideTheArguments(t *testing.T) {
	is, h := is.New(t), newHome(t)
	h.write(".config/mosaic/SOUL.md", "\ufeffSOUL-CANARY\r\n")
	h.write(".config/mosaic/USER.md", "USER-CANARY")
	claude, pi, codex := h.launch(harness.Claude).Args, h.launch(harness.Pi).Args, strings.Join(h.launch(harness.Codex).Args, " ")
	for _, prompt := range []string{fileIn(claude[2]), fileIn(pi[5])} {
		is.True(strings.HasSuffix(prompt, "\n\nSOUL-CANARY\n\nUSER-CANARY"))
		is.Equal(reference.In(prompt), nil) // or a transcript would count as a caller
	}
	is.True(strings.Contains(codex, "/USER.md") && !strings.Contains(codex, "/TOOLS.md"))
	is.True(!strings.Contains(strings.Join(slices.Concat(claude, pi), " ")+codex, "CANARY"))
}

func TestLaunchKeepsWhatIsInTheHarnessesOwnFolder(t *testing.T) {
	is, h := is.New(t), newHome(t)
	h.write(".pi/agent/APPEND_SYSTEM.md", "")
	is.True(slices.Contains(h.launch(harness.Pi).Args, h.Host.Home+"/.pi/agent/APPEND_SYSTEM.md"))

	h.write(".claude/skills/mosaic/SKILL.md", "")
	is.True(!strings.Contains(fileIn(h.launch(harness.Claude).Args[2]), "SKILL.md"))
	h.Setenv(harness.ClaudeDirVariable, h.Dir)
	is.True(strings.Contains(fileIn(h.launch(harness.Claude).Args[2]), "mosaic/SKILL.md"))
}
