//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

// forgeSeat returns what runs the commands of a new seat: on the harness's repository, as
// one account of the forge and under one correlation id.
func (s shell) forgeSeat(name, lane, account, correlation string) func(args ...string) envelope.Raw {
	s.t.Helper()
	seat := s.with(s.HostOf(name, lane).Environ...)
	operator := s.with(s.HostOf(mosaictest.Operator, "").Environ...).piping(s.Forge.Server.Tokens[account].Reveal())
	expect(s.t, operator.call("secret", "provider", "set", "gitea-home", "--url", s.Forge.URL, "--seat", name, "--input", "-"), envelope.Succeeded)
	return func(args ...string) envelope.Raw {
		s.t.Helper()
		return seat.onRepo(append(args, "--correlation-id", correlation)...)
	}
}

func TestFromIssueToMerge(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	const correlation = "fix-sum"
	s := newShell(t, mosaictest.Brokered())
	dev := s.forgeSeat("dev", policy.Implementer, giteatest.Alice, correlation)
	reviewer := s.forgeSeat("rev", policy.Reviewer, giteatest.Bob, correlation)
	lead := s.forgeSeat("lead", policy.Orchestrator, giteatest.Admin, correlation)
	s.Forge.AddLabel("bug")
	s.Forge.Finish(s.Forge.EnableActions(), true)
	s.Forge.Protect("main", 1, giteatest.Check)

	s.WriteFile("issue.md", "Sum(1, 1) is 3.\r\n")
	issue := dataOf[git.Saved](t, dev("git", "issue", "create", "--title", "Sum is wrong", "--label", "bug", "--input", "issue.md"))
	broken := s.Forge.Commit("fix/sum", "sum.go", "package sum\n\nconst Two = 4\n")
	s.WriteFile("pr.md", fmt.Sprintf("Fixes #%d\n", issue.Number))
	pr := fmt.Sprint(dataOf[git.SavedPull](t, dev("git", "pr", "create", "--head", "fix/sum", "--base", "main", "--title", "Fix Sum", "--input", "pr.md")).Number)

	s.Forge.Finish(broken, false, "ok  other", "\x1b[31m--- FAIL: TestSum\x1b[0m", "Authorization: Bearer "+strings.Repeat("s3cret", 5))
	expect(t, dev("ci", "status", "wait", "--pr", pr, "--timeout", "1m"), envelope.Failed, git.CodeChecksFailed)
	logs := dataOf[ci.Logs](t, dev("ci", "run", "logs", "--pr", pr, "--failed", "--tail", "2"))
	is.Equal(logs.Steps[0].Log, "--- FAIL: TestSum\nAuthorization: Bearer [redacted]\n")
	expect(t, dev("ci", "status", "set", "--pr", pr, "--context", giteatest.Check, "--state", "success"), envelope.Denied)
	expect(t, lead("git", "pr", "merge", pr, "--head", broken), envelope.Failed, git.CodeChecksFailed, "pr.approvals_missing")

	fixed := s.Forge.Commit("fix/sum", "sum.go", "package sum\n\nconst Two = 2\n")
	var runner sync.WaitGroup
	runner.Go(func() { time.Sleep(time.Second); s.Forge.Finish(fixed, true) })
	is.Equal(dataOf[git.Status](t, dev("ci", "status", "wait", "--pr", pr, "--timeout", "1m")).SHA, fixed)
	runner.Wait()

	s.WriteFile("lines.json", `[{"path": "sum.go", "line": 3, "body": "Right at last."}]`)
	expect(t, dev("git", "pr", "review", pr, "--head", fixed, "--verdict", "approve"), envelope.Denied)
	expect(t, reviewer("git", "pr", "review", pr, "--head", fixed, "--verdict", "approve", "--comments", "lines.json"), envelope.Succeeded)
	thread := dataOf[git.Discussion](t, dev("git", "pr", "reviews", pr)).Threads[0]
	is.True(thread.Path == "sum.go" && thread.Line == 3 && thread.Comments[0].Author == giteatest.Bob)

	expect(t, reviewer("git", "pr", "merge", pr, "--head", fixed), envelope.Denied)
	expect(t, lead("ci", "queue", "wait", "--branch", "main", "--timeout", "1m"), envelope.Succeeded)
	merge := dataOf[git.Merge](t, lead("git", "pr", "merge", pr, "--head", fixed, "--method", "squash", "--delete-branch"))
	is.True(merge.BranchDeleted && merge.MergedBy == giteatest.Admin)
	is.Equal(dataOf[git.File](t, dev("git", "file", "view", "sum.go")).Content, "package sum\n\nconst Two = 2\n")

	is.Equal(outcomesOf(t, s, correlation), []string{
		"dev git.issue.create succeeded", "dev git.pr.create succeeded", "dev ci.status.wait failed", "dev ci.run.logs succeeded",
		"dev ci.status.set denied", "lead git.pr.merge failed", "dev ci.status.wait succeeded",
		"dev git.pr.review denied", "rev git.pr.review succeeded", "dev git.pr.reviews succeeded",
		"rev git.pr.merge denied", "lead ci.queue.wait succeeded", "lead git.pr.merge succeeded", "dev git.file.view succeeded",
	})
}

// outcomesOf returns who did what under a correlation id, oldest first. No text may be in the trail.
func outcomesOf(t *testing.T, s shell, correlation string) (outcomes []string) {
	res := s.with(s.HostOf(mosaictest.Operator, "").Environ...).call("audit", "event", "list", "--correlation-id", correlation, "--all")
	is.New(t).True(!strings.Contains(string(res.Data), "Right at last") && !strings.Contains(string(res.Data), "Sum(1, 1)"))
	for _, event := range slices.Backward(dataOf[capability.List[audit.Event]](t, res).Items) {
		if event.Phase == audit.Outcome {
			outcomes = append(outcomes, fmt.Sprint(event.Actor.Name, " ", event.CapabilityID, " ", event.Status))
		}
	}
	return outcomes
}
