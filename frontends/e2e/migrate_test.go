//go:build e2e

package e2e

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/disk/disktest"
	"github.com/mosaicstack/mosaic/adapter/legacy/legacytest"
	"github.com/mosaicstack/mosaic/adapter/systemd/systemdtest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/capability/migrate"
)

// legacyHost is a shell in a legacy home. Its systemctl and crontab are stand-ins, and its
// systemd-analyze is real.
type legacyHost struct {
	shell
	home legacytest.Home
	name string
}

func newLegacyHost(s shell, name string) legacyHost {
	home := legacytest.Write(s.t, s.Host.Home, s.Repo.FullName)
	home.Declare(`"hosts": ["web-1", "web-2"]`)
	return legacyHost{s.with("PATH=" + home.PATH()), home, name}
}

// outside runs anything but mosaic in the shell.
func (s shell) outside(name string, args ...string) (stdout, stderr string, code int) {
	var out, errs bytes.Buffer
	cmd := exec.CommandContext(s.t.Context(), name, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Dir, slices.Concat(s.Host.Environ, s.env), strings.NewReader(s.stdin), &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.t.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// verifyUnits requires that the real systemd-analyze has nothing to say of the files.
func (s shell) verifyUnits(files ...string) {
	s.t.Helper()
	if out, errs, code := s.with("XDG_RUNTIME_DIR="+s.t.TempDir()).outside("systemd-analyze", append([]string{"--user", "verify"}, files...)...); code != 0 || strings.Contains(out+errs, s.Host.Home) {
		s.t.Fatalf("systemd-analyze: exit %d: %s%s", code, out, errs)
	}
}

// census saves the host's report in dir, and returns it.
func (h legacyHost) census(dir string, flags ...string) migrate.Report {
	h.t.Helper()
	p := h.start(append([]string{"migrate", "census", "run", "--no-system", "--root", h.home.Dir, "--host", h.name, "--format", "json"}, flags...)...)
	report := dataOf[migrate.Report](h.t, p.result())
	h.WriteFile(filepath.Join(dir, h.name+".json"), p.stdout.String())
	return report
}

func TestTwoLegacyHomesFromManyCallersToNoneAndBack(t *testing.T) {
	t.Parallel()
	is, dir := is.New(t), t.TempDir()
	hosts := []legacyHost{newLegacyHost(newShell(t), "web-1"), newLegacyHost(newShell(t), "web-2")}
	reports := []string{dir + "/web-1.json", dir + "/web-2.json"}
	merge, remove := append([]string{"migrate", "census", "merge"}, reports...), append([]string{"migrate", "legacy", "remove"}, reports...)
	var trees, units []map[string]string

	for _, h := range hosts {
		trees, units = append(trees, disktest.Picture(t, h.home.Tool(""))), append(units, h.unitTexts())
		expect(t, h.call("install"), envelope.Succeeded)
		is.Equal(h.census(dir).Callers, legacytest.Callers)
	}
	plan := dataOf[migrate.Planned](t, hosts[0].call(append([]string{"migrate", "plan"}, reports...)...))
	is.True(plan.Callers == 2*legacytest.Callers && plan.Held == 4 && slices.IsSortedFunc(plan.Steps, func(a, b migrate.Step) int { return a.Wave - b.Wave }))
	expect(t, hosts[0].call(remove...), envelope.Failed, "census.not_zero", "legacy.protected")

	for i, h := range hosts {
		h.useShims()
		h.moveUnits()
		h.home.MoveCallers()
		left := h.census(dir) // what only the shims have seen
		is.True(left.Callers == 2 && slices.ContainsFunc(left.Findings, func(f migrate.Finding) bool { return f.Kind == migrate.ShimCall && f.Calls == 2 }))
		is.Equal(h.census(dir, "--quiet-for", "1ms").Outcome, migrate.Zero)
		if i == 0 { // a zero from one host is no evidence
			expect(t, h.call(remove...), envelope.Failed, "census.not_zero")
			expect(t, h.call(merge[:4]...), envelope.Failed, "census.not_zero")
		}
	}
	is.True(dataOf[migrate.Merged](t, hosts[1].call(merge...)).Zero)

	for i, h := range hosts {
		is.Equal(dataOf[migrate.Archived](t, h.call(remove...)).Kept, []string{"brain/guard-paths.sh", "fleet/fleet-doctor.state"})
		_, err := os.Stat(h.home.Tool("git"))
		is.True(os.IsNotExist(err))
		guard, _, _ := h.outside(h.home.Path(".claude/hooks/guard.sh"))
		is.Equal(guard, "guarded\n")
		h.runDigestUnit()
		expect(t, h.call("doctor"), envelope.Succeeded)

		expect(t, h.call("migrate", "unit", "revert"), envelope.Failed, "legacy.removed")
		for _, back := range []string{"legacy restore", "shim remove", "unit revert"} {
			expect(t, h.call(strings.Fields("migrate "+back)...), envelope.Succeeded)
		}
		is.Equal(disktest.Picture(t, h.home.Tool("")), trees[i])
		is.Equal(h.unitTexts(), units[i])
		old, _, _ := h.outside(h.home.Tool("git/issue-list.sh"), "-s", "open")
		is.Equal(old, "old issue-list -s open\n")
	}
}

func (h legacyHost) unitTexts() map[string]string {
	return map[string]string{"ad": h.home.Text(".config/systemd/user/ad-report.service"), "digest": h.home.Text(".config/systemd/user/issue-digest.service")}
}

// useShims calls the old paths, and reaches the real forge.
func (h legacyHost) useShims() {
	is := is.New(h.t)
	n := h.Forge.AddIssue(gittest.Issue{Title: "The zebra crashes"})
	expect(h.t, h.call("migrate", "shim", "install"), envelope.Succeeded)
	for _, format := range [][]string{nil, {"--json"}} {
		out, errs, code := h.outside(h.home.Path("bin/issues"), append(format, "-r", h.Repo.FullName)...)
		is.True(code == 0 && strings.Contains(out, "zebra") && !strings.Contains(out, "deprecated"))
		is.True(format == nil || json.Unmarshal([]byte(out), new(envelope.Result[capability.List[git.Issue]])) == nil)
		var line migrate.Deprecation
		is.NoErr(json.Unmarshal([]byte(errs), &line))
		is.Equal(line, migrate.Deprecation{SchemaVersion: 1, Code: "shim.deprecated", Script: "git/issue-list.sh", Replacement: "mosaic git issue list", RemovalIssue: "acme/ops#12"})
	}
	comment := []string{"-r", h.Repo.FullName, "-i", "1", "-c", "--on it; $HOME"}
	_, errs, code := h.outside(h.home.Tool("git/issue-comment.sh"), append(comment, "--instance", "other")...)
	is.True(code == 1 && strings.Contains(errs, "shim.unmapped"))
	_, _, code = h.outside(h.home.Tool("git/issue-comment.sh"), comment...)
	is.True(code == 0 && len(h.Forge.Comments(n)) == 1 && h.Forge.Comments(n)[0] == "--on it; $HOME")
}

func (h legacyHost) moveUnits() {
	expect(h.t, h.call("migrate", "unit", "apply"), envelope.Failed, "unit.left")
	h.home.SignOff("Peggy")
	expect(h.t, h.call("migrate", "unit", "apply"), envelope.Succeeded)
	is.New(h.t).True(strings.Contains(h.home.Text(".systemctl/log"), "daemon-reload\n--user reenable -- issue-digest.timer\n"))
	files, _ := filepath.Glob(h.Host.UserUnitsDir() + "/*")
	h.verifyUnits(files...)
}

// execStart runs a unit's command as its timer would. The command must need no specifier.
func (s shell) execStart(unitText string) (stdout string, code int) {
	_, command, _ := strings.Cut(unitText, "\nExecStart=")
	command, _, _ = strings.Cut(command, "\n")
	stdout, _, code = s.outside("/bin/sh", "-c", command)
	return stdout, code
}

func (h legacyHost) runDigestUnit() {
	out, code := h.execStart(h.unitTexts()["digest"])
	is.New(h.t).True(code == 0 && strings.Contains(out, "zebra"))
}

func TestAShimExitsWith2OnlyForAnUnsubmittedMessage(t *testing.T) {
	t.Parallel()
	is, site := is.New(t), newTmuxSite(t)
	h := newLegacyHost(site.orch.shell, "web-1")
	expect(t, h.call("migrate", "shim", "install"), envelope.Succeeded)
	good := site.Session("good")
	site.Session("stuck", site.Agent("-lose-enter")...)
	for seat, want := range map[string]int{"good": 0, "stuck": 2, "no such seat": 1} {
		_, _, code := h.piping("hello").outside(h.home.Tool("tmux/agent-send.sh"), "-s", seat)
		is.Equal(code, want)
	}
	is.Equal(len(good.Lines()), 1)
	uses := dataOf[capability.List[migrate.ShimUse]](t, h.call("migrate", "shim", "list")).Items
	is.True(uses[3].Calls == 3 && strings.HasSuffix(uses[3].Callers[0], "in seat orch"))
}

func TestWhatCannotBeReadIsNeverZero(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	dir, err := os.MkdirTemp("", "census-") //nolint:usetesting // a test's own folders are closed to other users
	is.NoErr(err)
	t.Cleanup(func() { _ = os.Chmod(dir+"/closed", 0o700); _ = os.RemoveAll(dir) })
	path, err := exec.LookPath("mosaic")
	is.NoErr(err)
	program, err := os.ReadFile(path)
	is.NoErr(errors.Join(err, os.Chmod(dir, 0o777), os.Mkdir(dir+"/closed", 0), os.WriteFile(dir+"/secret", nil, 0)))
	systemdtest.WriteScript(dir+"/mosaic", string(program))

	p := &process{Cmd: exec.CommandContext(t.Context(), dir+"/mosaic", "migrate", "census", "run", "--no-system", "--root", dir, "--format", "json"), t: t}
	p.Env, p.Stdout, p.Stderr = []string{"HOME=" + dir}, &p.stdout, &p.stderr
	if os.Getuid() == 0 { // who can read anything
		p.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	is.NoErr(p.Start())
	res := p.result()
	expect(t, res, envelope.Failed, "census.incomplete")
	var report migrate.Report
	is.NoErr(json.Unmarshal(res.Data, &report))
	is.True(report.Valid && report.Callers == 0 && report.Outcome == migrate.Incomplete && len(report.Unreadable) == 2)
}
