//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/systemd/systemdtest"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/integrity"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

func TestIntegrityExecRunsTheBytesThatItVerified(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), shell{Harness: mosaictest.New(t), t: t}
	s.WriteFile("tree/lib.sh", "echo verified\n")
	// The script replaces the tree's library before it loads its own, as a sync at that moment would.
	systemdtest.WriteScript(s.Dir+"/tree/run.sh", "#!/bin/sh\necho 'echo swapped' >tree/lib.sh\n. \"$(dirname \"$0\")/lib.sh\"\ncat\necho \"$@\"\nexit 7\n")
	expect(t, s.call("integrity", "pin", "tree", "--pins", "pins.json"), envelope.Succeeded)
	run := []string{"integrity", "exec", "tree", "--pins", "pins.json", "--", "run.sh", "--help"}

	out, _, code := s.piping("input\n").text(run...)
	is.True(code == 7 && out == "verified\ninput\n--help\n")
	out, errs, code := s.text(run...)
	is.True(code == 4 && out == "" && strings.Contains(errs, "lib.sh, which is changed"))
	left, _ := os.ReadDir(s.Host.SnapshotsDir())
	is.Equal(len(left), 0)
}

func TestTheIntegrityTimerAlertsAPerson(t *testing.T) {
	t.Parallel()
	is, site := is.New(t), newTmuxSite(t)
	h, pane := newLegacyHost(site.orch.shell, "web-1"), site.Session("ada")
	tree := []string{h.home.Tool(""), "--pins", h.home.Path("my pins.json")}
	expect(t, h.call(append([]string{"integrity", "pin"}, tree...)...), envelope.Succeeded)
	timer := dataOf[integrity.Timer](t, h.call(append([]string{"integrity", "timer", "install", "--to", "ada", "--every", "15m"}, tree...)...))
	h.verifyUnits(timer.Service, timer.Timer)
	is.True(strings.HasSuffix(h.home.Text(".systemctl/log"), "daemon-reload\n--user enable --now -- mosaic-integrity-tools.timer\n"))

	service, _ := os.ReadFile(timer.Service)
	_, code := h.execStart(string(service))
	is.True(code == 0 && len(pane.Lines()) == 0)
	h.home.Put(".config/mosaic/tools/git/credential-helper.sh", "#!/bin/sh\necho changed\n")
	_, code = h.execStart(string(service))
	is.True(code == 4 && len(pane.Lines()) == 1 && strings.Contains(pane.Lines()[0], "Integrity alert"))
}

func TestGitPushesWithTheCredentialHelper(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newShell(t).with("GIT_TERMINAL_PROMPT=0")
	s.Checkout()
	s.Git("commit", "--allow-empty", "-m", "Start")
	push := func(branch string) int {
		_, _, code := s.outside("git", "push", "origin", "HEAD:refs/heads/"+branch)
		return code
	}
	is.True(push("without") != 0)
	s.Git("config", "--global", "credential.helper", "store")
	for line := range strings.Lines(s.succeeds("git", "credential", "--help")) {
		if strings.Contains(line, "git config") {
			_, _, code := s.outside("sh", "-c", strings.ReplaceAll(line, "https://git.example.test", s.Forge.URL))
			is.Equal(code, 0)
		}
	}
	is.Equal(push("with"), 0)
	_, err := os.Stat(s.Host.Home + "/.git-credentials")
	is.True(os.IsNotExist(err)) // the other helper was not given the token

	// A sync of the old tree, which is first on PATH, brings a program of the same name.
	tree := s.Host.ConfigDir() + "/tools"
	s.WriteFile(tree+"/README", "")
	systemdtest.WriteScript(tree+"/mosaic", "#!/bin/sh\ntouch \"$0.ran\"\n")
	s = s.with("PATH=" + tree + ":" + s.Host.Getenv("PATH"))
	is.Equal(push("synced"), 0)
	_, err = os.Stat(tree + "/mosaic.ran")
	is.True(os.IsNotExist(err))

	s.WriteFile(s.Host.UserTopologyPath(), `{"schemaVersion": 1, "mode": "broker", "broker": {"socket": "~/none.sock"}}`)
	is.True(push("brokered") != 0)
}
