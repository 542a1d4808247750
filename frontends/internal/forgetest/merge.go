package forgetest

import (
	"context"
	"net/http"
	"net/http/httputil"
	"net/url"
	"time"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// waived is a lane that has git.pr.merge-unchecked.
const waived = "waived"

var mergeScenarios = scenarios{
	"a merge needs a green, unmoved head":               mergeRefuses,
	"only absent checks can be waived":                  waiver,
	"a conflict ends the wait for the forge":            conflict,
	"a push just before the merge is not merged":        lastMomentPush,
	"a merge outlives its caller":                       callerLeaves,
	"a base that moved alone leaves it uncertain":       halfMerged,
	"a failed clean-up does not fail the merge":         cleanUpFails,
	"a merge is found under the commits that follow it": baseMovesOn,
}

// ready opens a green pull request, and returns its merge.
func (w world) ready(branch string) git.MergeInput {
	n, sha := w.propose(branch, branch+".txt", "a\n")
	w.Forge.SetStatus(sha, "test", "success")
	return git.MergeInput{Repo: w.Repo, Number: n, Head: sha}
}

func (w world) tip(branch string) string {
	return must(w, git.BranchView, git.BranchInput{Repo: w.Repo, Branch: branch}).SHA
}

// relay returns a fault that acts, and then passes the request on to the forge.
func (w world) relay(act func()) fault.Fault {
	target, err := url.Parse(w.Forge.Server.URL)
	w.NoErr(err)
	return fault.Fault{Name: "delay", Reply: func(out http.ResponseWriter, r *http.Request, _ []byte) {
		act()
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(out, r)
	}}
}

func mergeRefuses(w world) {
	old := w.Forge.Commit("topic", "b.txt", "b\n")
	w.Forge.SetStatus(old, "test", "success")
	n, sha := w.propose("topic", "a.txt", "a\n")
	in := git.MergeInput{Repo: w.Repo, Number: n, Head: sha, DeleteBranch: true}
	refused(w, git.PullMerge, git.MergeInput{Repo: w.Repo, Number: n, Head: old}, envelope.Failed, "pr.head_moved")
	refused(w, git.PullMerge, in, envelope.Failed, git.CodeNoChecks)
	w.Forge.SetStatus(sha, "test", "pending")
	refused(w, git.PullMerge, in, envelope.Failed, git.CodeChecksPending)
	w.Forge.SetStatus(sha, "test", "failure")
	refused(w, git.PullMerge, in, envelope.Failed, git.CodeChecksFailed) // Gitea would merge it
	w.Forge.SetStatus(sha, "test", "success")
	in.Base = "release"
	refused(w, git.PullMerge, in, envelope.Failed, "pr.base_changed")
	in.Base = "main"
	merge := must(w, git.PullMerge, in)
	w.True(merge.BranchDeleted && merge.MergeCommit == w.tip("main") && merge.MergedBy == giteatest.Alice)
	refused(w, git.PullMerge, in, envelope.Failed, "pr.merged")
	refused(w, git.PullReopen, git.NumberInput{Repo: w.Repo, Number: in.Number}, envelope.Failed, "pr.merged")
	view := must(w, git.PullView, git.NumberInput{Repo: w.Repo, Number: n})
	w.True(view.State == git.Merged && view.Head == "topic" && view.HeadSHA == sha) // though the branch is gone
}

func waiver(w world) {
	n, sha := w.propose("topic", "a.txt", "a\n")
	in := git.MergeInput{Repo: w.Repo, Number: n, Head: sha}
	refused(w, git.PullMergeUnchecked, in, envelope.Denied, "policy.denied") // git.pr.merge does not give it
	w.Forge.SetStatus(sha, "test", "failure")
	_, err := git.PullMergeUnchecked.Call(w.ctx, w.As(waived), in)
	w.Equal(envelope.CodeOf(err), git.CodeChecksFailed)
	in.Head = w.Forge.Commit("topic", "a.txt", "b\n")
	w.Equal(w.blockers(n), []string{git.CodeNoChecks})
	// Gitea may begin to check the new head only now, and refuses a merge while it does.
	for clock := capability.NewPoller(time.Minute); ; {
		_, err = git.PullMergeUnchecked.Call(w.ctx, w.As(waived), in)
		if envelope.CodeOf(err) != "pr.not_mergeable" || !clock.Again(w.ctx) {
			break
		}
	}
	w.NoErr(err)
}

func conflict(w world) {
	sha := w.Forge.Commit("topic", "a.txt", "ours\n")
	w.Forge.Commit("main", "a.txt", "theirs\n")
	w.Forge.SetStatus(sha, "test", "success")
	res := ends(w, git.PullMerge, git.MergeInput{Repo: w.Repo, Number: w.Forge.OpenPull("topic", "main"), Head: sha}, envelope.Failed, "pr.conflict")
	w.True(!res.Diagnostics[0].Retryable && w.Forge.Writes() == 0)
}

func lastMomentPush(w world) {
	in, before := w.ready("topic"), w.tip("main")
	w.Forge.FailNextWrite(w.relay(func() { w.Forge.Commit("topic", "unreviewed.txt", "x\n") }))
	ends(w, git.PullMerge, in, envelope.Failed, "")
	w.True(w.Forge.Writes() == 1 && w.tip("main") == before)
}

func callerLeaves(w world) {
	in := w.ready("topic")
	ctx, leave := context.WithCancel(w.ctx)
	defer leave()
	left := make(chan struct{})
	w.Forge.FailNextWrite(w.relay(func() { leave(); <-left }))
	_, err := git.PullMerge.Call(ctx, w.As(policy.Orchestrator), in, capability.WithKey("k"))
	close(left)
	w.Equal(envelope.StatusOf(err), envelope.Uncertain)
	merge := ends(w, git.PullMerge, in, envelope.Succeeded, "operation.replayed", capability.WithKey("k")).Data
	w.True(merge.MergeCommit == w.tip("main") && w.Forge.Writes() == 1)
}

func halfMerged(w world) {
	in := w.ready("topic")
	w.Forge.FailNextWrite(fault.Fault{Name: "half a merge", Reply: func(out http.ResponseWriter, r *http.Request, _ []byte) {
		w.Forge.Commit("main", "topic.txt", "a\n")
		fault.Drop.Reply(out, r, nil)
	}})
	ends(w, git.PullMerge, in, envelope.Uncertain, "pr.base_moved")
	ends(w, git.PullMerge, in, envelope.Uncertain, "operation.resumed") // running it again merges nothing
	w.Equal(w.Forge.Writes(), 1)
}

func cleanUpFails(w world) {
	in := w.ready("topic")
	in.DeleteBranch = true
	w.Forge.Inject(fault.Drop, 1, nthWrite(1))
	merge := ends(w, git.PullMerge, in, envelope.Succeeded, "pr.branch_kept").Data
	w.True(merge.State == git.Merged && !merge.BranchDeleted && w.tip("topic") == in.Head)
}

func baseMovesOn(w world) {
	in := w.ready("topic")
	in.DeleteBranch = true
	w.Forge.LoseNextWrite(fault.Drop.After())
	ends(w, git.PullMerge, in, envelope.Uncertain, "", capability.WithKey("k"))
	w.Forge.Heal()
	w.Forge.Commit("main", "later.txt", "x\n")
	w.Equal(ends(w, operation.Reconcile, operation.KeyInput{Key: "k"}, envelope.Succeeded, "pr.branch_kept").Data.State, operation.Succeeded)
	w.Equal(w.Forge.Writes(), 1)
}
