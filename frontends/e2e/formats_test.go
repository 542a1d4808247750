//go:build e2e

package e2e

import (
	"maps"
	"strings"
	"testing"

	"github.com/matryer/is"
	"golang.org/x/text/encoding/unicode"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

func withCRLF(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

// savings are the ways in which editors and shells save the same text.
var savings = map[string]func(string) string{
	"CRLF":            withCRLF,
	"Notepad":         func(text string) string { return "\uFEFF" + withCRLF(text) },
	"no last newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
	"blank lines":     func(text string) string { return text + "\n \n" },
	"trailing spaces": func(text string) string { return strings.ReplaceAll(text, "\n", " \t\n") },
	"PowerShell": func(text string) string {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(withCRLF(text))
		return wide
	},
}

// Each file gives the same result as a clean one, however it is saved. $TOKEN, $URL and $REPO are the forge's.
func TestFormatsAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const review = `{"id": "a", "title": "A", "quality_gates": [{"type": "ai-review", "command": "cat file"}]}`
	for name, f := range map[string]struct{ path, text, command, stdin string }{
		"registry":     {path: "~/.config/mosaic/config.json", text: "{\n\"instances\": {\"gitea\": {\"a\": {\"url\": \"$URL\"}}}\n}\n", command: "registry show"},
		"topology":     {path: "~/.config/mosaic/topology.json", text: "{\"schemaVersion\": 1,\n\"mode\": \"local\", \"site\": \"a\"}\n", command: "registry show"},
		"credential":   {path: "~/.config/mosaic/credentials/gitea-home.env", text: "# mine\nMOSAIC_GITEA_HOME_TOKEN=$TOKEN\n", command: "git issue view 1 --repo $REPO"},
		"model key":    {path: "~/.config/mosaic/credentials/anthropic.env", text: "export ANTHROPIC_API_KEY='a-long-key'\n", command: "credential check anthropic"},
		"OpenClaw":     {path: "~/.openclaw/openclaw.json", text: "// mine\n{env: {ANTHROPIC_API_KEY: 'a-long-key',}}\n", command: "credential check anthropic"},
		"declaration":  {path: ".mosaic/repo.json", text: "{\"schemaVersion\": 1,\n\"instance\": \"home\", \"repo\": \"$REPO\"}\n", command: "git issue view 1"},
		"task":         {path: "file", text: "{\"id\": \"a\",\n\"title\": \"Café\"}\n", command: "task validate --input file"},
		"requirements": {path: "docs/PRD.md", text: "# Café\n\n## Problem\nP\n\n## Goals\n- G\n\n## Requirements\n\n### R1: R\n- [x] C\n\n### R2: S\n- Depends on: R1\n- Check: `true`\n", command: "prd status"},
		"rails":        {path: ".mosaic/rails.json", text: "{\"schemaVersion\": 1,\n\"rails\": [{\"name\": \"test\", \"gate\": \"true\"}]}\n", command: "rails check"},
		"review":       {path: "file", text: "Done.\n```json\n{\"findings\": [\n{\"severity\": \"minor\"}]}\n```\n", command: "gate run --input -", stdin: review},
		"events":       {path: "file", text: strings.Repeat("{\"event_type\": \"task.started\", \"message\": \"Café\"}\n", 2), command: "event list --events file"},
		"pins":         {path: "file", text: "{\"schemaVersion\": 1,\n\"pins\": []}\n", command: "integrity verify empty --pins file"},
		"skill":        {path: "~/.config/mosaic/skills/notes/SKILL.md", text: "---\nname: notes\ndescription: Café\n---\nBe brief.\n", command: "skill list"},
		"policy":       {path: "file", text: "{\"schemaVersion\": 1,\n\"grants\": [{\"lanes\": [\"a\"], \"capabilities\": [\"git.*\"]}]}\n", command: "policy apply --dry-run --input file"},
		"mission":      {path: "file", text: "{\"title\": \"M\",\n\"tasks\": [{\"id\": \"a\", \"title\": \"A\"}]}\n", command: "coord mission import --dry-run --input file"},
		"password":     {path: "file", text: mosaictest.Password.Reveal() + "\n", command: "auth session create " + mosaictest.Email("ada") + " --input file"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := homeFor(t, name)
			fill := strings.NewReplacer("$TOKEN", s.Token.Reveal(), "$URL", s.Forge.URL, "$REPO", s.Repo.FullName, "~", s.Host.Home).Replace
			read := func(text string) map[string]string {
				s.WriteFile(fill(f.path), text)
				res := s.piping(f.stdin).call(strings.Fields(fill(f.command))...)
				if res.Status != envelope.Succeeded {
					t.Errorf("%q: %v", text, res.Diagnostics)
				}
				if res.Data == nil || name == "review" { // whose output is kept as it came
					res.Data = []byte("{}")
				}
				return leavesOf(t, res)
			}
			want := read(fill(f.text))
			for saving, save := range savings {
				if got := read(save(fill(f.text))); !maps.Equal(got, want) && name != "password" { // each session is another
					t.Errorf("%s:\n got %v\nwant %v", saving, got, want)
				}
			}
		})
	}
}

func homeFor(t *testing.T, format string) shell {
	if format == "policy" || format == "mission" || format == "password" {
		h := mosaictest.New(t, mosaictest.Brokered())
		h.User("ada", "user")
		return shell{Harness: h, t: t, env: h.HostOf(mosaictest.Operator, "").Environ}
	}
	s := shell{Harness: mosaictest.New(t), t: t}
	s.Checkout()
	s.Forge.AddIssue(gittest.Issue{Title: "Thread"})
	output(t, s.Dir, nil, "mkdir", "empty")
	return s
}

// A body loses its byte-order mark, and nothing else.
func TestFormatsKeepABodyAsItIs(t *testing.T) {
	t.Parallel()
	c := commenter{homeFor(t, "body"), is.New(t)}
	const text = "Café \n\n"
	for _, saving := range []string{"CRLF", "Notepad", "PowerShell"} {
		expect(t, c.post(savings[saving](text)), envelope.Succeeded)
	}
	c.Equal(c.copies(withCRLF(text)), 3)
}
