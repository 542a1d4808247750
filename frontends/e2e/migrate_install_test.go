//go:build e2e

package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/disk/disktest"
	"github.com/mosaicstack/mosaic/adapter/installer"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/framework"
	"github.com/mosaicstack/mosaic/capability/install"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/frontends/mosaic"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

// olderRelease is what an earlier mosaic shipped.
var olderRelease = fstest.MapFS{
	"skills/mosaic/SKILL.md":  {Data: []byte("An older skill.\n")},
	"skills/retired/SKILL.md": {Data: []byte("A skill that is shipped no more.\n")},
}

// installation is a home with a user's own files in it.
type installation struct {
	shell
	own map[string]string
}

func newInstallation(t *testing.T, upgradable bool) installation {
	in := installation{shell: shell{Harness: mosaictest.New(t), t: t}}
	for name, text := range map[string]string{
		"SOUL.md": "my soul", "USER.md": "me", "TOOLS.md": "my tools", "skills/mine/SKILL.md": "my skill", "topology.json": `{"schemaVersion": 1, "mode": "local"}`,
	} {
		in.WriteFile(in.Host.ConfigDir()+"/"+name, text)
	}
	in.own = disktest.Picture(t, in.Host.ConfigDir())
	if upgradable {
		_, err := installer.Layout{Host: in.Host}.Apply(t.Context(), install.Release{Version: "v0.1.0", Files: olderRelease})
		is.New(t).NoErr(err)
	}
	return in
}

// shows reports whether a harness would read exactly the given release. It requires that
// the user's files are as they were.
func (in installation) shows(release fs.FS) bool {
	now := disktest.Picture(in.t, in.Host.ConfigDir())
	maps.DeleteFunc(now, func(name, _ string) bool { return in.own[name] == "" })
	is.New(in.t).Equal(now, in.own)
	same := true
	for _, known := range []fs.FS{olderRelease, framework.Files()} {
		manifest, _ := install.Release{Files: known}.Manifest()
		for name := range manifest.Files {
			want, _ := fs.ReadFile(release, name)
			got, _ := os.ReadFile(in.Host.ConfigDir() + "/" + name)
			same = same && string(got) == string(want)
		}
	}
	return same
}

// diagnosis returns what doctor, which must pass, says of the install.
func (in installation) diagnosis() string {
	checks := dataOf[setup.Report](in.t, in.call("doctor")).Checks
	check := checks[slices.IndexFunc(checks, func(c setup.Check) bool { return c.Name == "install" })]
	return fmt.Sprint(check.Status, ": ", check.Detail)
}

func TestInstallUpgradeAndRollback(t *testing.T) {
	t.Parallel()
	is, clean, in := is.New(t), newInstallation(t, false), newInstallation(t, true)
	is.Equal(dataOf[install.Installed](t, clean.call("install")).Skills, []string{"mine", "mosaic"})
	is.True(clean.shows(framework.Files()) && strings.HasPrefix(clean.diagnosis(), "ok"))

	is.True(strings.HasPrefix(in.diagnosis(), "warning: the install is stale"))
	is.Equal(dataOf[install.Installed](t, in.call("update")).Skills, []string{"mine", "mosaic"})
	is.True(in.shows(framework.Files()) && strings.HasPrefix(in.diagnosis(), "ok"))
	is.Equal(dataOf[install.Installed](t, in.call("rollback")).Skills, []string{"mine", "mosaic", "retired"})
	is.True(in.shows(olderRelease) && strings.Contains(in.diagnosis(), "v0.1.0"))
}

// TestInstallAsAChild is the process that the next test kills. It is wired as the binary is,
// but for a disk that sends it SIGKILL.
func TestInstallAsAChild(t *testing.T) {
	n, err := strconv.Atoi(os.Getenv("DIE_AT_STEP"))
	if err != nil {
		t.Skip("only TestAKillAtEachStepOfAnInstall runs this")
	}
	dying := disktest.DyingAt(n, func() { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL); select {} })
	client, err := mosaic.Open(t.Context(), mosaic.WithPorts(capability.Supply(dying)))
	is.New(t).NoErr(err)
	is.New(t).NoErr(client.Invoke(t.Context(), envelope.NewRequest(os.Getenv("CAPABILITY")), nil).Err())
}

func TestAKillAtEachStepOfAnInstall(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	is.New(t).NoErr(err)
	for command, c := range map[string]struct{ from, to fs.FS }{
		"install": {fstest.MapFS{}, framework.Files()}, "update": {olderRelease, framework.Files()}, "rollback": {framework.Files(), olderRelease},
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			is := is.New(t)
			for n := 1; ; n++ {
				in := newInstallation(t, command != "install")
				if command == "rollback" {
					expect(t, in.call("update"), envelope.Succeeded)
				}
				_, _, code := in.with("DIE_AT_STEP="+strconv.Itoa(n), "CAPABILITY="+command).outside(self, "-test.run=^TestInstallAsAChild$")
				if code != -1 { // it got through
					is.True(code == 0 && n > 5 && in.shows(c.to))
					return
				}
				is.True(in.shows(c.from) || in.shows(c.to)) // one whole release, never a mix
				is.True(!strings.HasPrefix(in.diagnosis(), "problem"))
				expect(t, in.call(command), envelope.Succeeded)
				is.True(in.shows(c.to) && !strings.Contains(in.diagnosis(), "cut short"))
			}
		})
	}
}

func TestConfigEditOpensTheDocument(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), shell{Harness: mosaictest.New(t), t: t}
	_, _, code := s.with("EDITOR=sed -i 's/^- Name:/& Marvin/'").text("config", "edit", "soul")
	is.Equal(code, 0)
	expect(t, s.call("config", "set", "soul.role", ""), envelope.Succeeded)
	soul, _, _ := s.text("config", "show", "soul")
	is.True(strings.Contains(soul, "- Name: Marvin\n- Role:\n"))
	_, _, code = s.with("VISUAL=false").text("config", "edit", "soul")
	is.Equal(code, 4)
}
