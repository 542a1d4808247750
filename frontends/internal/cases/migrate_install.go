package cases

import (
	"context"
	"slices"
	"testing/fstest"

	"github.com/mosaicstack/mosaic/adapter/installer"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/install"
	"github.com/mosaicstack/mosaic/capability/integrity"
	"github.com/mosaicstack/mosaic/capability/persona"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func unpinned(h harness) integrity.PinInput {
	h.WriteFile("scripts/run.sh", "#!/bin/sh\n")
	return integrity.PinInput{TreeInput: integrity.TreeInput{Dir: "scripts", Pins: "pins.json"}}
}

func pinnedTree(h harness) integrity.TreeInput {
	in := unpinned(h)
	beforehand(h, integrity.PinTree, in)
	return in.TreeInput
}

func integrityCases() []mosaictest.Case {
	matches := func(_ harness, out integrity.Verified) bool { return out.Matches && out.Pinned == 1 }
	alert := func(h harness) integrity.AlertInput {
		return integrity.AlertInput{TreeInput: pinnedTree(h), To: policy.Reader}
	}
	timer := func(h harness) integrity.TimerInput { standIns(h); return integrity.TimerInput{AlertInput: alert(h)} }
	peers := mosaictest.WithPeers(policy.Reader)
	return []mosaictest.Case{
		mosaictest.NewCase(integrity.PinTree, unpinned, matches),
		mosaictest.NewCase(integrity.Verify, pinnedTree, matches),
		mosaictest.NewCase(integrity.Alert, alert, matches),
		mosaictest.NewCase(integrity.TimerInstall, timer, func(_ harness, out integrity.Timer) bool {
			return fileHas(out.Service, " --to reader\n") && fileHas(out.Timer, "=3600s\n")
		}, peers),
		mosaictest.NewCase(integrity.TimerRemove, func(h harness) integrity.NameInput {
			beforehand(h, integrity.TimerInstall, timer(h))
			return integrity.NameInput{}
		}, func(_ harness, out integrity.Timer) bool { return out.Timer != "" && !fileHas(out.Timer, "") }, peers),
	}
}

func installCases() []mosaictest.Case {
	const retired = "runtime/retired.txt"
	older := func(h harness) capability.None {
		release := install.Release{Version: "v0.1.0", Files: fstest.MapFS{retired: {Data: []byte("old")}}}
		_, _ = installer.Layout{Host: ownHost(h)}.Apply(context.Background(), release)
		return capability.None{}
	}
	return []mosaictest.Case{
		mosaictest.NewCase(install.Install, nothing, func(h harness, out install.Installed) bool {
			return slices.Contains(out.Skills, "mosaic") && fileHas(ownHost(h).ConfigDir()+"/SOUL.md", "# Soul")
		}),
		mosaictest.NewCase(install.Update, older, func(_ harness, out install.Installed) bool { return slices.Equal(out.Removed, []string{retired}) }),
		mosaictest.NewCase(install.Rollback, func(h harness) capability.None {
			beforehand(h, install.Update, older(h))
			return capability.None{}
		}, func(h harness, out install.Installed) bool {
			return out.Version == "v0.1.0" && fileHas(ownHost(h).ConfigDir()+"/"+retired, "old")
		}),

		mosaictest.NewCase(persona.Show, func(h harness) persona.ShowInput {
			h.WriteFile(ownHost(h).ConfigDir()+"/USER.md", "- Name: Ada\n")
			return persona.ShowInput{Document: persona.User}
		}, func(_ harness, out persona.Shown) bool {
			return len(out.Documents) == 1 && out.Documents[0].Fields["name"] == "Ada"
		}),
		mosaictest.NewCase(persona.Set, func(harness) persona.SetInput { return persona.SetInput{Key: "user.timezone", Value: new("UTC")} },
			func(_ harness, out persona.Changed) bool { return fileHas(out.Path, "- Timezone: UTC\n") }),
	}
}
