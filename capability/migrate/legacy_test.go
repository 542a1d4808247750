package migrate_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/adapter/disk/disktest"
	"github.com/mosaicstack/mosaic/adapter/legacy"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/migrate"
	"github.com/mosaicstack/mosaic/capability/unit"
	"github.com/mosaicstack/mosaic/registry"
)

const digestUnit = ".config/systemd/user/issue-digest.service"

func (h host) applyUnits(start bool) (migrate.Actions, error) {
	res, err := migrate.UnitApply.Call(h.t.Context(), h, migrate.UnitApplyInput{Start: start})
	return res.Data, err
}

func (h host) remove(in migrate.MergeInput) error {
	_, err := migrate.LegacyRemove.Call(h.t.Context(), h, in)
	return err
}

func (h host) restore() error {
	_, err := migrate.LegacyRestore.Call(h.t.Context(), h, capability.None{})
	return err
}

// atZero returns a host that nothing calls the scripts on.
func atZero(t *testing.T) host {
	h := newHost(t)
	h.MoveCallers()
	is.New(t).NoErr(os.RemoveAll(h.Path(".config/systemd")))
	return h
}

// dieAtEachStep runs change on a new host with a disk that stops at its first step, then at
// its second, and so on until it gets through. after is given each host that was cut short.
func dieAtEachStep(t *testing.T, prepare func() host, change func(host) error, after func(host)) {
	for n := 1; ; n++ {
		h, died := prepare(), false
		err := change(h.with(capability.Supply(disktest.DyingAt(n, func() { died = true; panic("killed") }))))
		if !died {
			is.New(t).NoErr(err)
			is.New(t).True(n > 3)
			return
		}
		after(h)
	}
}

func TestUnitsAreRewrittenReloadedAndReenabled(t *testing.T) {
	is, h := is.New(t), newHost(t)
	before := h.Text(digestUnit)
	done, err := h.applyUnits(true)
	is.Equal(envelope.CodeOf(err), "unit.left")
	is.True(done.Items[0].Result == migrate.Held && done.Items[1].Result == migrate.Rewritten)
	is.True(strings.HasSuffix(h.Text(digestUnit), "Environment=LANG=C PATH=/usr/bin:/bin\nExecStart="+h.Path(".standins/mosaic")+" git issue list --repo=acme/widgets --state=open --format=json\n"))
	is.Equal(h.Text(".systemctl/log"), "--user daemon-reload\n--user start -- issue-digest.service\n--user reenable -- issue-digest.timer\n--user restart -- issue-digest.timer\n")

	_, err = migrate.UnitRevert.Call(t.Context(), h, migrate.ManagerInput{})
	is.NoErr(err)
	is.Equal(h.Text(digestUnit), before)
}

func TestAUnitThatFailsItsCheckGetsItsOldFileBack(t *testing.T) {
	for file, text := range map[string]string{".systemctl/issue-digest.service.broken": "", ".standins/systemd-analyze": "#!/bin/sh\nexit 1\n"} {
		is, h := is.New(t), newHost(t)
		before := h.Text(digestUnit)
		h.Put(file, text)
		done, _ := h.applyUnits(true)
		is.True(done.Items[1].Result == migrate.Failed && strings.HasSuffix(done.Items[1].Detail, "the old file is back"))
		is.Equal(h.Text(digestUnit), before)
	}
}

func TestTemplatesAndDropIns(t *testing.T) {
	is, h := is.New(t), atZero(t)
	const units = ".config/systemd/user/"
	h.Put(units+"watch@.service", "[Service]\nExecStart=/bin/true\n")
	h.Put(units+"watch@.service.d/override.conf", "[Service]\nExecStart=\nExecStart=%h/.config/mosaic/tools/git/issue-list.sh -r acme/%i\n")
	h.Put(units+"default.target.wants/watch@widgets.service", "")
	h.Put(".systemctl/watch@widgets.service.active", "")
	_, err := h.applyUnits(false)
	is.NoErr(err)
	is.True(strings.HasSuffix(h.Text(units+"watch@.service.d/override.conf"), " git issue list --repo=acme/%i\n"))
	is.Equal(h.Text(".systemctl/log"), "--user daemon-reload\n--user restart -- watch@widgets.service\n")
}

func TestAKilledUnitApplyBlocksRemovalUntilItIsFinished(t *testing.T) {
	apply := func(h host) error { _, err := h.applyUnits(false); return err }
	dieAtEachStep(t, func() host {
		h := newHost(t)
		h.MoveCallers()
		h.SignOff("peggy")
		return h
	}, apply, func(h host) {
		is := is.New(t)
		is.Equal(envelope.StatusOf(h.remove(h.report())), envelope.Failed)
		is.NoErr(apply(h))
		is.True(strings.Contains(h.Text(".systemctl/log"), "reenable -- issue-digest.timer"))
		is.NoErr(h.remove(h.report()))
	})
}

func TestRemovalRefuses(t *testing.T) {
	for code, spoil := range map[string]func(host){
		"legacy.protected": func(h host) { h.SignOff("Mallory") },
		"census.not_zero": func(h host) {
			h.SignOff("Peggy")
			h.Put("new.sh", "~/.config/mosaic/tools/a.sh")
		},
		"legacy.not_counted": func(h host) {
			h.SignOff("Peggy")
			h.Put("web-1.json", strings.Replace(h.Text("web-1.json"), `"machine":"`, `"machine":"other-`, 1))
		},
		"census.unreadable": func(h host) { h.Put("web-1.json", h.Text("web-1.json")[:200]) },
	} {
		h := atZero(t)
		in, before := h.report(), disktest.Picture(t, h.Tool(""))
		spoil(h)
		is.New(t).Equal(envelope.CodeOf(h.remove(in)), code)
		_, err := migrate.LegacyRemove.Call(t.Context(), h, in, capability.WithDryRun())
		is.New(t).Equal(envelope.CodeOf(err), code)
		is.New(t).Equal(disktest.Picture(t, h.Tool("")), before)
	}
}

func TestRemovalKeepsStateAndGuardsAndCanBeKilledAnywhere(t *testing.T) {
	is := is.New(t)
	var before map[string]string
	var in migrate.MergeInput
	ready := func() host {
		h := atZero(t)
		h.SignOff("Peggy")
		before, in = disktest.Picture(t, h.Tool("")), h.report()
		return h
	}
	remove := func(h host) error { return h.remove(in) }
	comesBack := func(h host) {
		if err := h.restore(); envelope.CodeOf(err) != "legacy.no_archive" {
			is.NoErr(err)
		}
		is.Equal(disktest.Picture(t, h.Tool("")), before)
	}
	dieAtEachStep(t, ready, remove, comesBack)
	dieAtEachStep(t, ready, remove, func(h host) {
		is.NoErr(remove(h))
		is.Equal(slices.Sorted(maps.Keys(disktest.Picture(t, h.Tool("")))), []string{"", "brain", "brain/guard-paths.sh", "fleet", "fleet/fleet-doctor.state"})
		comesBack(h)
	})
	dieAtEachStep(t, func() host { h := ready(); is.NoErr(remove(h)); return h }, host.restore, comesBack)
}

func TestRestoreOverwritesNothingAndChecksTheArchive(t *testing.T) {
	for code, file := range map[string]string{"legacy.in_the_way": "tools/git/issue-list.sh", "legacy.damaged": "legacy/archive/git/issue-list.sh"} {
		is, h := is.New(t), atZero(t)
		h.SignOff("Peggy")
		is.NoErr(h.remove(h.report()))
		h.Put(".config/mosaic/"+file, "newer")
		before := disktest.Picture(t, h.Path(".config"))
		is.Equal(envelope.CodeOf(h.restore()), code)
		is.Equal(disktest.Picture(t, h.Path(".config")), before)
	}
}

func TestALinkedTreeGoesAndComesBack(t *testing.T) {
	is, h := is.New(t), atZero(t)
	h.SignOff("Peggy")
	is.NoErr(errors.Join(os.RemoveAll(h.Tool("brain")), os.RemoveAll(h.Tool("fleet")), os.Rename(h.Tool(""), h.Path("checkout")), os.Symlink(h.Path("checkout"), h.Tool(""))))
	before := disktest.Picture(t, h.Path("checkout"))
	is.NoErr(h.remove(h.report()))
	is.NoErr(h.remove(h.report())) // the same again changes nothing
	is.NoErr(h.restore())
	is.Equal(disktest.Picture(t, h.Path("checkout")), before)
}

func TestShimsNeverLoseAnOriginal(t *testing.T) {
	var before map[string]string
	install := func(h host) error {
		_, err := migrate.ShimInstall.Call(t.Context(), h, migrate.ShimInstallInput{})
		return err
	}
	dieAtEachStep(t, func() host { h := newHost(t); before = disktest.Picture(t, h.Tool("")); return h }, install, func(h host) {
		is := is.New(t)
		is.Equal(len(disktest.Picture(t, h.Tool(""))), len(before)) // no path is ever empty
		is.NoErr(install(h))
		is.NoErr(install(h))
		res, err := migrate.ShimRemove.Call(t.Context(), h, migrate.ScriptsInput{})
		is.True(err == nil && len(res.Data.Items) == 4)
		is.Equal(disktest.Picture(t, h.Tool("")), before)
	})
}

func TestNoShimForAMissingOrAProtectedScript(t *testing.T) {
	is, h := is.New(t), newHost(t)
	h.Put("m.json", `{"schemaVersion": 1, "protected": [{"name": "AD", "owner": "Peggy", "scripts": ["m365"]}], "mappings": [
		{"script": "m365/ad-status.sh", "capability": "version", "removalIssue": "#1"}, {"script": "new.sh", "capability": "version", "removalIssue": "#1"}]}`)
	before := disktest.Picture(t, h.Tool(""))
	res, err := migrate.ShimInstall.Call(t.Context(), h, migrate.ShimInstallInput{SettingsInput: migrate.SettingsInput{Migration: "m.json"}})
	is.True(err == nil && res.Data.Items[0].Result == migrate.Held && res.Data.Items[1].Result == migrate.Absent)
	is.Equal(disktest.Picture(t, h.Tool("")), before)
}

func TestRemovalDoesNotBreakAGuard(t *testing.T) {
	is, h := is.New(t), atZero(t)
	h.SignOff("Peggy")
	h.Put(".config/mosaic/tools/brain/guard-paths.sh", "#!/bin/sh\n# Unlike git/pr-merge.sh, this stays.\n. \"$(dirname \"$0\")/../_lib/common.sh\"\n")
	err := h.remove(h.report())
	is.True(envelope.CodeOf(err) == "legacy.needed" && strings.Contains(err.Error(), "_lib/common.sh"))
	h.Declare(`"keep": ["_lib/common.sh"]`)
	is.NoErr(h.remove(h.report()))
	is.True(h.Text(".config/mosaic/tools/_lib/common.sh") != "")
}

// countedTree counts the scans of a tree.
type countedTree struct {
	legacy.Tree
	scans int
}

func (c *countedTree) Paths(ctx context.Context) ([]string, error) {
	c.scans++
	return c.Tree.Paths(ctx)
}

func TestTheTreeIsScannedOnceAndOnlyIfNeeded(t *testing.T) {
	is, h := is.New(t), newHost(t)
	in, home := h.report(), registry.HostFrom([]string{"HOME=" + h.Dir})
	tree := &countedTree{Tree: legacy.Tree{Host: home}}
	h = h.with(capability.Supply(migrate.Machine{
		Host: home, Catalog: h.Catalog(), Files: disk.Disk{Dir: h.Dir}, Tree: tree, Shims: tree,
		Systemd: func(bool) (migrate.Units, unit.Manager) { return legacy.Units{Host: home, Dir: h.Path("units")}, nil },
	}))
	h.Put("m.json", `{"schemaVersion": 1, "mappings": [{"script": "new.sh", "capability": "version", "removalIssue": "#1"}]}`)
	in.Migration = "m.json"
	_, err := migrate.ShimInstall.Call(t.Context(), h, migrate.ShimInstallInput{SettingsInput: in.SettingsInput})
	is.True(err == nil && tree.scans == 0)
	h.Put("m.json", `{"schemaVersion": 1, "hosts": ["web-1"], "keep": ["_lib/common.sh"]}`)
	is.Equal(envelope.CodeOf(h.remove(in)), "census.not_zero")
	is.Equal(tree.scans, 1)
}

func TestAMistypedGuardChangesNothing(t *testing.T) {
	is, h := is.New(t), newHost(t)
	before := disktest.Picture(t, h.Path(".config"))
	file := migrate.SettingsInput{Migration: "m.json"}
	declare := func(members string) {
		h.Put("m.json", `{"schemaVersion": 1, "mappings": [{"script": "m365/ad-status.sh", "capability": "version", "removalIssue": "#1"}], `+members+`}`)
	}
	refused := func(err error, meant string) {
		t.Helper()
		is.True(envelope.CodeOf(err) == "migration.invalid" && strings.Contains(err.Error(), `did you mean "`+meant+`"`))
		is.Equal(disktest.Picture(t, h.Path(".config")), before)
	}
	declare(`"protected": [{"name": "AD", "owner": "Peggy", "scripts": ["m356"]}]`)
	_, err := migrate.ShimInstall.Call(t.Context(), h, migrate.ShimInstallInput{SettingsInput: file})
	refused(err, "m365")
	declare(`"protected": [{"name": "Digest", "owner": "Peggy", "files": ["issue-digets.service"]}]`)
	_, err = migrate.UnitApply.Call(t.Context(), h, migrate.UnitApplyInput{SettingsInput: file})
	refused(err, "issue-digest.service")
	declare(`"keep": ["_lib/comon.sh"]`)
	refused(h.remove(migrate.MergeInput{Reports: []string{"web-1.json"}, SettingsInput: file}), "_lib/common.sh")

	declare(`"keep": ["_lib/comon.sh*", "elsewhere"], "production": ["~/biling"]`)
	_, err = migrate.ShimInstall.Call(t.Context(), h, migrate.ShimInstallInput{SettingsInput: file})
	is.NoErr(err)
	res, _ := migrate.CensusRun.Call(t.Context(), h, migrate.CensusInput{NoSystem: true, SettingsInput: file})
	is.True(res.Has("census.no_consumer"))
}
