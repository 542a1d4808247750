package harness_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/harness"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

const (
	claudeFile = ".claude/settings.json"
	codexFile  = ".codex/config.toml"
	rulesFile  = ".codex/rules/mosaic.rules"
)

type home struct {
	*mosaictest.Harness
	t testing.TB
}

func newHome(t testing.TB, options ...mosaictest.Option) home {
	return home{mosaictest.New(t, options...), t}
}

func (h home) write(name, text string) { h.WriteFile(filepath.Join(h.Host.Home, name), text) }

func (h home) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(h.Host.Home, name))
	return string(text)
}

func (h home) generate(lane string) error {
	_, err := harness.Generate.Call(h.t.Context(), h.As(lane), harness.PolicyInput{})
	return err
}

func (h home) check(lane string) string {
	_, err := harness.Check.Call(h.t.Context(), h.As(lane), harness.PolicyInput{})
	return envelope.CodeOf(err)
}

func (h home) permissions() (allow, deny []string) {
	var settings struct {
		Permissions map[string][]string `json:"permissions"`
	}
	is.New(h.t).NoErr(json.Unmarshal([]byte(h.read(claudeFile)), &settings))
	return settings.Permissions["allow"], settings.Permissions["deny"]
}

func TestAMistypedLaneWritesNoRules(t *testing.T) {
	is, h := is.New(t), newHome(t)
	is.Equal(envelope.CodeOf(h.generate("reviwer")), "policy.denied")
	is.Equal(h.read(claudeFile)+h.read(rulesFile), "")
}

func TestGenerateKeepsTheUsersSettings(t *testing.T) {
	is, h := is.New(t), newHome(t)
	const comment, create = "Bash(mosaic git issue comment *)", "Bash(mosaic git issue create *)"
	h.write("dotfiles/settings", "\ufeff"+`{"big": 12345678901234567890, "permissions": {"allow": ["Read", "`+create+`"]},
		"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "chime"}]}, {"hooks": [{"command": "mosaic harness hook --old"}]}]}}`)
	h.write(codexFile, "# mine\r\n[mcp_servers.mosaic] # here\r\nargs = [\r\n  'old',\r\n] # why\r\ncwd = '/srv'\r\n[tui]\r\ncommand = 'x'")
	is.NoErr(os.Mkdir(h.Host.Home+"/.claude", 0o700))
	is.NoErr(os.Symlink("../dotfiles/settings", filepath.Join(h.Host.Home, claudeFile)))

	is.Equal(h.check(policy.Implementer), "harness.drift")
	is.NoErr(h.generate(policy.Implementer))
	first := h.read(claudeFile) + h.read(codexFile)
	is.NoErr(h.generate(policy.Implementer))
	is.Equal(h.read("dotfiles/settings")+h.read(codexFile), first)
	is.Equal(h.check(policy.Implementer), "")
	for _, kept := range []string{"12345678901234567890", "chime", "# mine\r\n[mcp_servers.mosaic] # here\r\n", "\"serve\"] # why\r\ncwd = '/srv'\r\n[tui]\r\ncommand = 'x'"} {
		is.True(strings.Contains(first, kept))
	}
	allow, _ := h.permissions()
	is.True(slices.Contains(allow, comment) && !strings.Contains(first, "--old"))

	is.Equal(h.check(policy.Reader), "harness.drift")
	is.NoErr(h.generate(policy.Reader))
	allow, deny := h.permissions()
	is.True(!slices.Contains(allow, comment) && slices.Contains(deny, comment))
	is.Equal(allow[:2], []string{"Read", create}) // the user's own, though mosaic once wanted it too
	is.True(!strings.Contains(h.read(codexFile), "git_issue_comment"))

	h.write(claudeFile, strings.Replace(h.read(claudeFile), " || exit 2", "", 1))
	is.Equal(h.check(policy.Reader), "harness.drift")
}

func TestUnparsableSettingsAreLeft(t *testing.T) {
	for _, c := range [][2]string{
		{claudeFile, `{"key": CANARY`}, {claudeFile, `null`}, {claudeFile, `[]`}, {claudeFile, `{"permissions": {"allow": "CANARY"}}`},
		{claudeFile, `{"a": 1, "a": 2}`}, {claudeFile, "{} // CANARY"}, {claudeFile, "\xff"}, {claudeFile, `{"mosaicAdded": {"schemaVersion": 2}}`},
		{codexFile, `key = CANARY`}, {codexFile, "[a]\n[a]"}, {codexFile, `mcp_servers = {mosaic = {command = "x"}}`},
		{codexFile, "[mcp_servers.mosaic]\nurl = 'https://CANARY.test'"}, {".codex/hooks.json", "{"},
	} {
		is, h := is.New(t), newHome(t)
		h.write(c[0], c[1])
		err := h.generate(policy.Implementer)
		is.Equal(envelope.CodeOf(err), "harness.settings")
		is.True(!strings.Contains(err.Error(), "CANARY"))
		is.Equal(h.read(c[0])+h.read(rulesFile), c[1]) // nor is another file written
	}
}

// A file is either left alone, or brought to a state that has no drift.
func FuzzSettings(f *testing.F) {
	for _, seed := range []string{"", "\n", `{"permissions": null, "hooks": null}`, "[mcp_servers.mosaic]", "[mcp_servers.mosaic.env]\nA = 'b'", "[mcp_servers.'mosaic']\n\"command\"='x'"} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, claude bool) {
		h, file := newHome(t), map[bool]string{true: claudeFile, false: codexFile}[claude]
		h.write(file, text)
		if h.generate(policy.Reader) != nil {
			is.New(t).Equal(h.read(file), text)
		} else {
			is.New(t).Equal(h.check(policy.Reader), "")
		}
	})
}

func TestNothingDangerousIsAllowedEvenForAnOperator(t *testing.T) {
	is, h := is.New(t), newHome(t, mosaictest.Brokered())
	operator := h.As(mosaictest.Operator)
	is.NoErr(h.generate(mosaictest.Operator))
	h.Host = h.HostOf(mosaictest.Operator, "")
	allow, _ := h.permissions()
	is.True(len(allow) > 0 && strings.Contains(h.read(rulesFile), `["mosaic", "identity", "whoami"], decision="allow"`))
	for _, d := range operator.Catalog().All() {
		codex := strings.Contains(h.read(rulesFile), `["mosaic", "`+strings.ReplaceAll(d.Path, " ", `", "`)+`"], decision="allow"`)
		if d.NotATool || d.Access == policy.Operators {
			if codex || slices.Contains(allow, "Bash(mosaic "+d.Path+" *)") {
				t.Errorf("%s is allowed; in Codex: %v", d.ID, codex)
			}
		}
		is.True(!codex || d.Place != capability.OnSeat || !d.Mutates())
	}
}

func TestCheckVersion(t *testing.T) {
	pi := harness.Programs()[2]
	for output, want := range map[string]string{"1.1.0": "", "pi v1.11.0-beta\r\n": "", "1.0.12": "harness.too_old", "0.73.1 (2.0.0)": "harness.too_old", "pi": "harness.broken"} {
		is.New(t).Equal(envelope.CodeOf(pi.CheckVersion(output)), want)
	}
}

func TestAnotherClaudeFolderIsNoted(t *testing.T) {
	h := newHome(t)
	h.Setenv(harness.ClaudeDirVariable, h.Dir)
	res, err := harness.Generate.Call(t.Context(), h.As(policy.Reader), harness.PolicyInput{})
	is.New(t).True(err == nil && slices.ContainsFunc(res.Diagnostics, func(d envelope.Diagnostic) bool { return d.Code == "harness.other_folder" }))
}
