package installer_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/adapter/disk/disktest"
	"github.com/mosaicstack/mosaic/adapter/installer"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/install"
	"github.com/mosaicstack/mosaic/registry"
)

type files = map[string]string

var (
	v1 = files{"skills/a/SKILL.md": "a1", "skills/gone/SKILL.md": "g1", "runtime/x.ts": "x1", "runtime/same.ts": "s"}
	v2 = files{"skills/a/SKILL.md": "a2", "skills/new/SKILL.md": "n2", "runtime/x.ts": "x2", "runtime/same.ts": "s"}
)

func release(set files) install.Release {
	shipped := fstest.MapFS{}
	for name, text := range set {
		shipped[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return install.Release{Version: set["runtime/x.ts"], Files: shipped}
}

type home struct {
	installer.Layout
	t *testing.T
}

func newHome(t *testing.T, installed ...files) home {
	h := home{installer.Layout{Host: registry.HostFrom([]string{"HOME=" + t.TempDir()})}, t}
	for _, set := range installed {
		h.apply(set)
	}
	return h
}

func (h home) apply(set files) install.Changes {
	changes, err := h.Apply(h.t.Context(), release(set))
	is.New(h.t).NoErr(err)
	return changes
}

func (h home) put(set files) {
	for name, text := range set {
		is.New(h.t).NoErr(disk.Disk{}.Save(filepath.Join(h.Host.ConfigDir(), name), []byte(text)))
	}
}

// seen returns what a reader finds in the configuration folder, and how much of it is links.
func (h home) seen() (set files, links int) {
	set, dir := files{}, os.DirFS(h.Host.ConfigDir())
	is.New(h.t).NoErr(fs.WalkDir(dir, ".", func(name string, d fs.DirEntry, err error) error {
		if name == "framework" {
			return fs.SkipDir
		}
		if data, err := fs.ReadFile(dir, name); err == nil {
			set[name] = string(data)
		}
		if d.Type() == fs.ModeSymlink {
			links++
		}
		return err
	}))
	return set, links
}

func (h home) has(want files) {
	h.t.Helper()
	if got, links := h.seen(); !maps.Equal(got, want) || links > 0 {
		h.t.Fatalf("want %v, got %v with %d links", want, got, links)
	}
}

func TestUpdateAndRollback(t *testing.T) {
	is, h := is.New(t), newHome(t, v1)
	is.Equal(h.apply(v2), install.Changes{Version: "x2", Written: []string{"runtime/x.ts", "skills/a/SKILL.md", "skills/new/SKILL.md"}, Removed: []string{"skills/gone/SKILL.md"}})
	is.True(!disk.Exists(h.Host.SkillsDir() + "/gone"))
	is.Equal(h.apply(v2), install.Changes{Version: "x2"}) // and the way back is still to v1
	h.has(v2)
	_, err := h.Rollback(t.Context())
	is.NoErr(err)
	h.has(v1)
	_, err = h.Rollback(t.Context())
	is.Equal(envelope.CodeOf(err), "install.no_previous")
}

func TestDenyWins(t *testing.T) {
	is, h := is.New(t), newHome(t, v1)
	own := files{
		"config.json": "c", "topology.json": "t", "credentials/gitea-home.env": "secret", "SOUL.md": "s", "USER.md": "u", "TOOLS.md": "t",
		"skills/new/SKILL.md": "their skill", "skills/gone/SKILL.md": "their edit", "runtime/x.ts": "their edit",
	}
	h.put(own)
	greedy := files{"skills/new/extra.md": "shipped", "credentials/new.env": "shipped", "Config.JSON": "shipped", "skills/a/SKILL.md": "a2"}
	for name := range own {
		greedy[name] = "shipped"
	}
	delete(greedy, "skills/gone/SKILL.md")
	is.Equal(h.apply(greedy).Kept, []string{"runtime/x.ts", "skills/gone/SKILL.md", "skills/new/SKILL.md", "skills/new/extra.md"})
	own["skills/a/SKILL.md"] = "a2"
	h.has(own)
	_, err := h.Rollback(t.Context())
	is.NoErr(err)
	own["skills/a/SKILL.md"], own["runtime/same.ts"] = "a1", "s"
	h.has(own)
}

func TestADamagedReleaseIsNotRolledBackTo(t *testing.T) {
	h := newHome(t, v1, v2)
	stored, _ := filepath.Glob(h.Host.FrameworkDir() + "/releases/*/files/skills/gone/SKILL.md")
	is.New(t).NoErr(os.WriteFile(stored[0], nil, 0o600))
	_, err := h.Rollback(t.Context())
	is.New(t).Equal(envelope.CodeOf(err), "install.damaged")
	h.has(v2)
}

// Before every step a reader sees one whole release. After a death there, any next change works.
func TestEveryStepIsAtomic(t *testing.T) {
	for name, c := range map[string]struct {
		installed []files
		from, to  files
		rollback  bool
	}{"install": {nil, files{}, v1, false}, "update": {[]files{v1}, v1, v2, false}, "rollback": {[]files{v1, v2}, v2, v1, true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for n, died := 1, true; died; n++ {
				h := newHome(t, c.installed...)
				died = h.dieAt(n, c.to, c.rollback)
				if got, _ := h.seen(); !maps.Equal(got, c.to) && (!died || !maps.Equal(got, c.from)) {
					t.Fatalf("before step %d a reader sees %v", n, got)
				}
				next := []files{v1, v2}[n%2]
				h.apply(next)
				h.has(next)
			}
		})
	}
}

func (h home) dieAt(n int, to files, rollback bool) (died bool) {
	defer func() { died = recover() != nil }()
	if h.Disk = disktest.DyingAt(n, func() { panic("killed") }); rollback {
		_, _ = h.Rollback(h.t.Context())
	} else {
		h.apply(to)
	}
	return false
}
