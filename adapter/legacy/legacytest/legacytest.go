// Package legacytest writes a home as the legacy scripts left it: the tree, callers of
// every group in every spelling, and a migration file.
package legacytest

import (
	_ "embed" // for the home's files
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/systemd/systemdtest"
)

// home has each file after a line "-- path --", and each link as "-- path -> target --".
//
//go:embed home.txt
var home string

// Callers is how many callers a census of a new Home finds.
const Callers = 12

// Home is a legacy home.
type Home struct {
	Dir string
	t   testing.TB
}

// Write fills dir. Its units list the issues of repo.
func Write(t testing.TB, dir, repo string) Home {
	t.Helper()
	h := Home{dir, t}
	for _, entry := range strings.Split("\n"+strings.NewReplacer("{home}", dir, "{repo}", repo).Replace(home), "\n-- ")[1:] {
		name, text, _ := strings.Cut(entry+"\n", " --\n")
		if link, target, ok := strings.Cut(name, " -> "); ok {
			h.must(os.MkdirAll(filepath.Dir(h.Path(link)), 0o755))
			h.must(os.Symlink(target, h.Path(link)))
		} else {
			h.Put(name, text)
		}
	}
	h.Put(".standins/systemctl", systemdtest.Systemctl)
	h.SetCrontab("0 6 * * * ~/.config/mosaic/tools/m365/ad-status.sh\n")
	return h
}

// PATH returns the process's PATH, led by stand-ins for crontab and systemctl.
func (h Home) PATH() string { return h.Path(".standins") + ":" + os.Getenv("PATH") }

// Path returns the path of a file in the home.
func (h Home) Path(name string) string { return filepath.Join(h.Dir, name) }

// Tool returns the path of a file in the tree.
func (h Home) Tool(name string) string { return h.Path(".config/mosaic/tools/" + name) }

// Put writes a file, which is executable if it starts with #!.
func (h Home) Put(name, text string) {
	h.t.Helper()
	if strings.HasPrefix(text, "#!") {
		systemdtest.WriteScript(h.Path(name), text)
		return
	}
	h.must(os.MkdirAll(filepath.Dir(h.Path(name)), 0o755))
	h.must(os.WriteFile(h.Path(name), []byte(text), 0o644))
}

// Text returns a file.
func (h Home) Text(name string) string {
	h.t.Helper()
	data, err := os.ReadFile(h.Path(name))
	h.must(err)
	return string(data)
}

// SetCrontab replaces what the stand-in crontab lists. Like the real spool, it is outside the home.
func (h Home) SetCrontab(text string) { h.must(os.WriteFile(h.Dir+".crontab", []byte(text), 0o600)) }

// Declare adds members, as JSON, to the migration file.
func (h Home) Declare(members string) { h.amend(`"schemaVersion": 1,`, members+",") }

// SignOff releases the protected consumer in someone's name.
func (h Home) SignOff(by string) {
	h.amend(`"owner": "Peggy",`, `"signOff": {"by": "`+by+`", "evidence": "acme/ops#15"},`)
}

func (h Home) amend(after, text string) {
	const file = ".config/mosaic/migration.json"
	h.Put(file, strings.Replace(h.Text(file), after, after+text, 1))
}

// MoveCallers does a person's part: it moves every caller but the units to mosaic.
func (h Home) MoveCallers() {
	for _, name := range []string{
		".config/mosaic/skills/triage/SKILL.md", ".claude/settings.json", ".bashrc", ".bash_history",
		"src/widgets/.git/config", "src/widgets/.woodpecker/release.yml", "src/widgets/local/nightly.py",
	} {
		h.Put(name, "# This calls mosaic now.\n")
	}
	h.must(os.Remove(h.Path("bin/issues")))
	h.SetCrontab("")
}

func (h Home) must(err error) {
	h.t.Helper()
	is.New(h.t).NoErr(err)
}
