package cases

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/adapter/systemd/systemdtest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/migrate"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

func migrateCases() []mosaictest.Case {
	return slices.Concat(censusCases(), legacyCases(), integrityCases(), installCases())
}

// ownHost returns the home in which a case's call runs.
func ownHost(h harness) registry.Host { return h.HostOf(policy.Orchestrator, policy.Orchestrator) }

// beforehand makes a call that a case builds on. If it fails, so does the case.
func beforehand[In, Out any](h harness, c capability.Capability[In, Out], in In) Out {
	res, _ := c.Call(context.Background(), h.As(policy.Orchestrator), in)
	return res.Data
}

// standIns puts programs that touch nothing in the place of the machine's own.
func standIns(h harness) {
	for name, text := range map[string]string{"systemctl": systemdtest.Systemctl, "systemd-analyze": systemdtest.Analyze, "crontab": "#!/bin/sh\n"} {
		systemdtest.WriteScript(h.Dir+"/bin/"+name, text)
	}
	h.Setenv("PATH", h.Dir+"/bin:"+h.Host.Getenv("PATH"))
}

const oldScript = "git/issue-list.sh"

// oldHome gives the home one mapped script, and returns a census of that home.
func oldHome(h harness) migrate.CensusInput {
	standIns(h)
	host := ownHost(h)
	h.WriteFile(host.LegacyToolsDir()+"/"+oldScript, "#!/bin/sh\n")
	h.WriteFile(host.MigrationPath(), `{"schemaVersion": 1, "hosts": ["web-1"], "mappings": [
		{"script": "git/issue-list.sh", "capability": "git.issue.list", "flags": {"-s": "state"}, "removalIssue": "acme/ops#12"}]}`)
	return migrate.CensusInput{Roots: []string{host.Home}, NoSystem: true, Host: "web-1"}
}

func oldUnitPath(h harness) string { return ownHost(h).UserUnitsDir() + "/digest.service" }

// oldCaller is oldHome with a unit that calls the script.
func oldCaller(h harness) migrate.CensusInput {
	h.WriteFile(oldUnitPath(h), "[Service]\nExecStart=%h/.config/mosaic/tools/git/issue-list.sh -s all\n")
	return oldHome(h)
}

func zeroReport(h harness) migrate.MergeInput {
	report, _ := json.Marshal(beforehand(h, migrate.CensusRun, oldHome(h)))
	h.WriteFile("web-1.json", string(report))
	return migrate.MergeInput{Reports: []string{"web-1.json"}}
}

func fileHas(path, text string) bool {
	data, err := os.ReadFile(path)
	return err == nil && strings.Contains(string(data), text)
}

func did(out migrate.Actions, result migrate.Result) bool {
	return len(out.Items) == 1 && out.Items[0].Result == result
}

func censusCases() []mosaictest.Case {
	return []mosaictest.Case{
		mosaictest.NewCase(migrate.CensusRun, oldCaller, func(_ harness, out migrate.Report) bool {
			return out.Valid && out.Callers == 1 && out.Findings[0].Line == 2 && out.Findings[0].Replacement == "mosaic git issue list"
		}),
		mosaictest.NewCase(migrate.CensusMerge, zeroReport, func(_ harness, out migrate.Merged) bool { return out.Zero }),
		mosaictest.NewCase(migrate.CensusCheck, func(h harness) migrate.CheckInput {
			h.WriteFile("ci.sh", "$MOSAIC_HOME/tools/git/issue-list.sh\n")
			h.WriteFile("known.json", `{"$schema": "mosaic-census-v1", "callers": {"ci.sh": {"git/issue-list.sh": 1}}}`)
			return migrate.CheckInput{Baseline: "known.json"}
		}, func(_ harness, out migrate.Checked) bool { return out.Known == 1 }),
		mosaictest.NewCase(migrate.Plan, func(h harness) migrate.PlanInput { return migrate.PlanInput{CensusInput: oldCaller(h)} },
			func(_ harness, out migrate.Planned) bool { return len(out.Steps) == 1 && out.Steps[0].Wave == 1 }),
	}
}

func legacyCases() []mosaictest.Case {
	script := func(h harness) string { return ownHost(h).LegacyToolsDir() + "/" + oldScript }
	mapped := func(h harness) migrate.ShimInstallInput { oldHome(h); return migrate.ShimInstallInput{} }
	called := func(h harness) migrate.UnitApplyInput { oldCaller(h); return migrate.UnitApplyInput{} }
	return []mosaictest.Case{
		mosaictest.NewCase(migrate.ShimInstall, mapped, func(h harness, out migrate.Actions) bool {
			return did(out, migrate.Installed) && fileHas(script(h), "acme/ops#12")
		}),
		mosaictest.NewCase(migrate.ShimList, func(h harness) capability.Page {
			beforehand(h, migrate.ShimInstall, mapped(h))
			return capability.Everything
		}, func(_ harness, out capability.List[migrate.ShimUse]) bool {
			return len(out.Items) == 1 && out.Items[0].Script == oldScript
		}),
		mosaictest.NewCase(migrate.ShimRemove, func(h harness) migrate.ScriptsInput {
			beforehand(h, migrate.ShimInstall, mapped(h))
			return migrate.ScriptsInput{Scripts: []string{oldScript}}
		}, func(h harness, out migrate.Actions) bool {
			return did(out, migrate.Reverted) && !fileHas(script(h), "shim")
		}),

		mosaictest.NewCase(migrate.UnitApply, called, func(h harness, out migrate.Actions) bool {
			return did(out, migrate.Rewritten) && fileHas(oldUnitPath(h), " git issue list --state=all\n")
		}),
		mosaictest.NewCase(migrate.UnitRevert, func(h harness) migrate.ManagerInput {
			beforehand(h, migrate.UnitApply, called(h))
			return migrate.ManagerInput{}
		}, func(h harness, out migrate.Actions) bool {
			return did(out, migrate.Reverted) && fileHas(oldUnitPath(h), oldScript)
		}),

		mosaictest.NewCase(migrate.LegacyRemove, zeroReport, func(h harness, out migrate.Archived) bool {
			return out.Files == 1 && !fileHas(script(h), "")
		}),
		mosaictest.NewCase(migrate.LegacyRestore, func(h harness) capability.None {
			beforehand(h, migrate.LegacyRemove, zeroReport(h))
			return capability.None{}
		}, func(h harness, out migrate.Restored) bool { return out.Files == 1 && fileHas(script(h), "#!/bin/sh") }),
	}
}
