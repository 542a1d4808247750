package cases

import (
	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/adapter/woodpecker/woodpeckertest"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func statusCases() []mosaictest.Case {
	passed := func(h harness) ci.StatusInput {
		green(h)
		return ci.StatusInput{Repo: h.Repo, Subject: ci.Subject{PR: 1}}
	}
	isGreen := func(_ harness, out git.Status) bool { return out.State == git.Success && len(out.Checks) == 1 }
	return []mosaictest.Case{
		mosaictest.NewCase(ci.StatusView, passed, isGreen).As(policy.Reader),
		mosaictest.NewCase(ci.StatusWait, func(h harness) ci.WaitInput { return ci.WaitInput{StatusInput: passed(h)} }, isGreen).As(policy.Reader),
		mosaictest.NewCase(ci.StatusSet, func(h harness) ci.SetInput {
			h.Forge.SetStatus(h.Forge.Commit(topic, "a.txt", "a\n"), "gate", "success") // an older twin
			return ci.SetInput{StatusInput: ci.StatusInput{Repo: h.Repo, Subject: ci.Subject{Ref: topic}}, Context: "gate", State: git.Success}
		}, func(_ harness, out ci.Reported) bool { return out.Context == "gate" && out.State == git.Success }),

		mosaictest.NewCase(ci.QueueView, func(h harness) ci.QueueInput {
			h.Forge.EnableActions()
			return ci.QueueInput{Repo: h.Repo}
		}, func(_ harness, out ci.Queue) bool { return out.Branch == "main" && !out.Idle && len(out.Runs) == 1 }).As(policy.Reader),
		mosaictest.NewCase(ci.QueueWait, func(h harness) ci.QueueWaitInput {
			return ci.QueueWaitInput{QueueInput: ci.QueueInput{Repo: failedRun(h)}}
		},
			func(_ harness, out ci.Queue) bool { return out.Idle }).As(policy.Reader),
	}
}

// failedRun makes run 1, which fails and prints the token.
func failedRun(h harness) git.Repo {
	h.Forge.Finish(h.Forge.EnableActions(), false, "using "+h.Token.Reveal())
	return h.Repo
}

func runCases() []mosaictest.Case {
	onWoodpecker := func(status string) func(harness) ci.RunInput {
		return func(h harness) ci.RunInput {
			return ci.RunInput{Repo: h.Repo, Number: h.UseWoodpecker().Add(woodpeckertest.Seed{Status: status})}
		}
	}
	deployer := policy.Rule{Lanes: []string{policy.Orchestrator}, Capabilities: []string{ci.RunDeploy.ID}, Scope: map[string][]string{"environment": {"staging"}}}
	return []mosaictest.Case{
		mosaictest.NewCase(ci.RunList, func(h harness) ci.ListInput { return ci.ListInput{Repo: failedRun(h), Branch: "main"} },
			func(_ harness, out ci.Runs) bool { return len(out.Items) == 1 && out.Items[0].State == ci.Failure }).As(policy.Reader),
		mosaictest.NewCase(ci.RunView, func(h harness) ci.RunInput { return ci.RunInput{Repo: failedRun(h), Number: 1} },
			func(_ harness, out ci.RunDetail) bool { return len(out.Steps) == 1 && out.Steps[0].State == ci.Failure }).As(policy.Reader),
		mosaictest.NewCase(ci.RunLogs, func(h harness) ci.LogsInput {
			return ci.LogsInput{Repo: failedRun(h), Subject: ci.Subject{Ref: "main"}, Failed: true, Tail: 1}
		}, func(_ harness, out ci.Logs) bool {
			return len(out.Steps) == 1 && out.Steps[0].Log == "using "+redact.Mask+"\n" && out.Steps[0].Truncated
		}).As(policy.Reader),

		mosaictest.NewCase(ci.RunStart, func(h harness) ci.StartInput {
			h.Forge.EnableActions()
			h.UseToken(h.Forge.Server.Tokens[giteatest.Admin])
			return ci.StartInput{Repo: h.Repo, Branch: "main"}
		}, func(_ harness, out ci.Run) bool { return out.Number == 2 && out.Event == ci.Manual }).As(policy.Implementer),
		mosaictest.NewCase(ci.RunRestart, onWoodpecker("failure"),
			func(_ harness, out ci.Run) bool { return out.Number == 2 && out.Parent == 1 }).As(policy.Implementer),
		mosaictest.NewCase(ci.RunCancel, onWoodpecker("running"),
			func(_ harness, out ci.Run) bool { return out.State == ci.Canceled }).As(policy.Implementer),
		mosaictest.NewCase(ci.RunDeploy, func(h harness) ci.DeployInput {
			return ci.DeployInput{RunInput: onWoodpecker("success")(h), Environment: "staging"}
		}, func(_ harness, out ci.Run) bool { return out.Event == ci.Deployment && out.Environment == "staging" }, mosaictest.WithGrants(deployer)),
	}
}
