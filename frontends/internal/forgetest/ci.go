package forgetest

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/adapter/woodpecker/woodpeckertest"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
)

var ciScenarios = scenarios{
	"a wait tells each bad ending from the others": waitEndings,
	"a wait sees checks turn green":                waitTurnsGreen,
	"one red check among many pages is seen":       redOnALaterPage,
	"only the orchestrator sets checks":            onlyOrchestratorSets,
	"the queue holds until the run ends":           queueHolds,
	"the queue holds for another CI's checks":      queueSeesOtherCI,
	"the queue gives a new commit time to start":   queueGrace,
	"Actions says what it cannot do":               actionsLimits,
	"Woodpecker gives just the failing step":       failingStep,
	"a restart is no way to deploy":                restartIsGuarded,
}

func (w world) at(ref string) ci.StatusInput {
	return ci.StatusInput{Repo: w.Repo, Subject: ci.Subject{Ref: ref}}
}

func waitEndings(w world) {
	sha := w.Forge.Commit("topic", "a.txt", "a\n")
	brief := ci.WaitInput{StatusInput: w.at("topic"), Patience: ci.Patience{Timeout: time.Millisecond}}
	w.Equal(must(w, ci.StatusView, w.at("topic")).State, git.NoChecks)
	ends(w, ci.StatusWait, brief, envelope.Failed, git.CodeNoChecks)
	ends(w, ci.StatusWait, ci.WaitInput{StatusInput: w.at("topic"), Grace: time.Millisecond}, envelope.Failed, git.CodeNoChecks)
	w.Forge.SetStatus(sha, "slow", "pending")
	w.Equal(ends(w, ci.StatusWait, brief, envelope.Failed, ci.CodeTimeout).Data.State, git.Pending)

	long := ci.WaitInput{StatusInput: w.at("topic")}
	red := ends(w.meanwhile(func() { w.Forge.SetStatus(sha, "quick", "failure") }), ci.StatusWait, long, envelope.Failed, git.CodeChecksFailed)
	w.Equal(red.Data.Checks[0].Context, "quick") // without waiting for the slow one
	w.Forge.SetStatus(sha, "quick", "success")
	push := func() { w.Forge.SetStatus(w.Forge.Commit("topic", "a.txt", "b\n"), "slow", "success") }
	ends(w.meanwhile(push), ci.StatusWait, long, envelope.Failed, ci.CodeHeadMoved) // though the new head is green
	long.Head = sha
	ends(w, ci.StatusWait, long, envelope.Failed, ci.CodeHeadMoved)
	ends(w, ci.StatusWait, ci.WaitInput{StatusInput: w.at("nope")}, envelope.Failed, git.CodeNotFound)
	ends(w, ci.StatusView, ci.StatusInput{Repo: w.Repo}, envelope.Invalid, "input.invalid")
}

func waitTurnsGreen(w world) {
	sha := w.Forge.Commit("topic", "a.txt", "a\n")
	status := must(w.meanwhile(func() {
		w.Forge.SetStatus(sha, "test", "success")
		w.Forge.Inject(fault.BadGateway, 4, func(*http.Request) bool { return true }) // more than one read retries
	}), ci.StatusWait, ci.WaitInput{StatusInput: w.at("topic")})
	w.True(status.State == git.Success && status.SHA == sha)
}

func redOnALaterPage(w world) {
	sha := w.Forge.Commit("topic", "a.txt", "a\n")
	w.Forge.SetStatus(sha, "oldest", "failure")
	for i := range 56 { // Gitea's first page, and the state that comes with it, is then all green
		w.Forge.SetStatus(sha, fmt.Sprint("job ", i), "success")
	}
	status := must(w, ci.StatusView, w.at("topic"))
	w.True(status.State == git.Failure && len(status.Checks) == 57 && status.Checks[0].Context == "oldest")
}

func onlyOrchestratorSets(w world) {
	for _, lane := range []string{policy.Reader, policy.Implementer, policy.Reviewer} {
		_, err := ci.StatusSet.Call(w.ctx, w.As(lane), ci.SetInput{StatusInput: w.at("main"), Context: "test", State: git.Success})
		w.Equal(envelope.StatusOf(err), envelope.Denied)
	}
	_, err := git.PullMerge.Call(w.ctx, w.As(policy.Orchestrator), git.MergeInput{Repo: w.Repo, Number: 1, Head: strings.Repeat("a", 40)})
	w.Equal(envelope.CodeOf(err), "mode.broker_only")
	w.Equal(w.Forge.Calls(), 0)
}

func queueHolds(w world) {
	w.Forge.Finish(w.Forge.EnableActions(), true)
	for _, account := range []string{giteatest.Admin, giteatest.Alice} {
		w.signIn(account)
		sha := w.Forge.Commit("topic", "a.txt", account)
		w.Forge.AwaitCheck(sha)
		w.True(must(w, ci.QueueView, ci.QueueInput{Repo: w.Repo}).Idle) // main is another branch
		topic := ci.QueueInput{Repo: w.Repo, Branch: "topic"}
		busy := ends(w, ci.QueueWait, ci.QueueWaitInput{QueueInput: topic, Patience: ci.Patience{Timeout: time.Millisecond}}, envelope.Failed, ci.CodeTimeout)
		w.Equal(busy.Has("ci.partial"), account == giteatest.Alice)
		w.True(must(w.meanwhile(func() { w.Forge.Finish(sha, false) }), ci.QueueWait, ci.QueueWaitInput{QueueInput: topic}).Idle)
	}
}

func queueSeesOtherCI(w world) {
	sha := w.Forge.Commit("topic", "a.txt", "a\n")
	w.Forge.SetStatus(sha, "elsewhere", "pending")
	topic := ci.QueueInput{Repo: w.Repo, Branch: "topic"}
	busy := ends(w, ci.QueueWait, ci.QueueWaitInput{QueueInput: topic, Patience: ci.Patience{Timeout: time.Millisecond}}, envelope.Failed, ci.CodeTimeout)
	w.True(says(busy, "elsewhere"))
	w.True(must(w.meanwhile(func() { w.Forge.SetStatus(sha, "elsewhere", "failure") }), ci.QueueWait, ci.QueueWaitInput{QueueInput: topic}).Idle)

	w.Forge.SetStatus(sha, "sign-off", "pending")
	w.UseWoodpecker().Add(woodpeckertest.Seed{Status: "success", Commit: sha})
	w.True(must(w, ci.QueueView, topic).Idle) // the provider has run the commit, so it has the last word
}

func queueGrace(w world) {
	sha := w.Forge.Commit("topic", "a.txt", "a\n")
	in := ci.QueueWaitInput{QueueInput: ci.QueueInput{Repo: w.Repo, Branch: "topic"}, Grace: time.Millisecond}
	w.True(must(w, ci.QueueWait, in).Idle)
	time.Sleep(1100 * time.Millisecond) // a commit that is older than the grace may still have been pushed just now
	in.Grace, in.Timeout = time.Second, 2*time.Second
	ends(w.meanwhile(func() { w.Forge.SetStatus(sha, "late", "pending") }), ci.QueueWait, in, envelope.Failed, ci.CodeTimeout)
}

func actionsLimits(w world) {
	w.Forge.EnableActions()
	refused(w, ci.RunRestart, ci.RunInput{Repo: w.Repo, Number: 1}, envelope.Unavailable, "ci.unsupported")
	refused(w, ci.RunCancel, ci.RunInput{Repo: w.Repo, Number: 1}, envelope.Unavailable, "ci.unsupported")
	refused(w, ci.RunStart, ci.StartInput{Repo: w.Repo, Branch: "main", Workflow: "ci.yaml"}, envelope.Invalid, "workflow.unknown")
	ends(w, ci.RunLogs, ci.LogsInput{Repo: w.Repo, Number: 1}, envelope.Succeeded, "ci.no_logs")
	ends(w, ci.RunStart, ci.StartInput{Repo: w.Repo, Branch: "main"}, envelope.Succeeded, "ci.unnumbered")
	w.signIn(giteatest.Admin)
	w.Equal(must(w, ci.RunView, ci.RunInput{Repo: w.Repo, Number: 2}).Event, ci.Manual)
	ends(w, ci.RunView, ci.RunInput{Repo: w.Repo, Number: 3}, envelope.Failed, git.CodeNotFound)
}

func failingStep(w world) {
	mock := w.UseWoodpecker()
	n, sha := w.propose("topic", "a.txt", "a\n")
	for _, output := range []string{"an earlier attempt", "\x1b[31mFAIL\x1b[0m with " + mock.Token.Reveal()} {
		mock.Add(woodpeckertest.Seed{Event: "pull_request", Commit: sha})
		w.True(!must(w, ci.QueueView, ci.QueueInput{Repo: w.Repo, Branch: "topic"}).Idle)
		w.True(must(w, ci.QueueView, ci.QueueInput{Repo: w.Repo, Branch: "main"}).Idle)
		mock.Finish(sha, false, "ok", "password=hunter2hunter2", output)
	}
	logs := must(w, ci.RunLogs, ci.LogsInput{Repo: w.Repo, Subject: ci.Subject{PR: n}, Failed: true, Tail: 2})
	w.Equal(logs.Text(), "==> run 2, ci/test: failure (the last 2 of 3 lines)\npassword=[redacted]\nFAIL with [redacted]\n")
	w.Equal(must(w, ci.RunLogs, ci.LogsInput{Repo: w.Repo, Number: 2, Step: "clone"}).Steps[0].Log, "+ git fetch\n")
	ends(w, ci.RunLogs, ci.LogsInput{Repo: w.Repo, Number: 2, Step: "tset"}, envelope.Invalid, "step.unknown")
	noLog := fault.Answer("404", http.StatusNotFound, "")
	isLog := func(r *http.Request) bool { return strings.Contains(r.URL.Path, "/logs/") }
	mock.Proxy.Inject(noLog, 1, isLog)
	rest := ends(w, ci.RunLogs, ci.LogsInput{Repo: w.Repo, Number: 2}, envelope.Succeeded, "ci.log_unread").Data
	w.True(rest.Steps[0].Log+rest.Steps[1].Log != "") // one missing log does not hide the other
	mock.Proxy.Inject(noLog, 1, isLog)
	ends(w, ci.RunLogs, ci.LogsInput{Repo: w.Repo, Number: 2, Failed: true}, envelope.Failed, git.CodeNotFound)
	view, _ := json.Marshal(must(w, ci.RunView, ci.RunInput{Repo: w.Repo, Number: 2}))
	w.True(!strings.Contains(string(view), woodpeckertest.Variable))
}

func restartIsGuarded(w world) {
	mock := w.UseWoodpecker()
	run := func(seed woodpeckertest.Seed) ci.RunInput { return ci.RunInput{Repo: w.Repo, Number: mock.Add(seed)} }
	refused(w, ci.RunRestart, run(woodpeckertest.Seed{Event: ci.Deployment, Status: "success"}), envelope.Denied, "ci.is_deployment")
	refused(w, ci.RunRestart, run(woodpeckertest.Seed{Status: "running"}), envelope.Failed, "ci.still_active")
	refused(w, ci.RunCancel, run(woodpeckertest.Seed{Status: "success"}), envelope.Failed, "ci.already_ended")
	refused(w, ci.RunStart, ci.StartInput{Repo: w.Repo, Branch: "main", Workflow: "ci"}, envelope.Unavailable, "ci.unsupported")
	w.Equal(mock.Proxy.Writes(), 0)
}
