package forgetest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/transport/fault"
)

var pullScenarios = scenarios{
	"a pull request that cannot be opened says why": badPulls,
	"a draft stays one until it is called ready":    draftStaysOne,
	"a diff is filtered and cut":                    diffIsFiltered,
	"a review is checked before it is sent":         reviewIsChecked,
	"threads have their path and line":              threads,
	"a view lists everything that blocks a merge":   viewExplains,
	"asking again does not lift an objection":       objectionStands,
	"a release is never seen half made":             releaseIsWhole,
}

func badPulls(w world) {
	n, _ := w.propose("topic", "a.txt", "a\n")
	create := func(head, base string) git.PullCreateInput {
		return git.PullCreateInput{Repo: w.Repo, Head: head, Base: base, Title: "Title"}
	}
	w.True(says(refused(w, git.PullCreate, create("topic", ""), envelope.Failed, "pr.exists"), fmt.Sprint("#", n)))
	w.True(says(refused(w, git.PullCreate, create("unpushed", "main"), envelope.Invalid, "branch.unknown"), "push it first"))
	w.True(says(refused(w, git.PullCreate, create("topic", "mian"), envelope.Invalid, "branch.unknown"), `did you mean "main"`))
	refused(w, git.PullCreate, create("main", ""), envelope.Invalid, "input.invalid")
	refused(w, git.PullCreate, create("../../other", "main"), envelope.Invalid, "input.invalid")
	refused(w, git.PullEdit, git.PullEditInput{Repo: w.Repo, Number: n, Base: "topic"}, envelope.Invalid, "input.invalid")
	// Gitea would keep the title, and answer 404.
	refused(w, git.PullEdit, git.PullEditInput{Repo: w.Repo, Number: n, Base: "nope", Changes: git.Changes{Title: "New"}}, envelope.Invalid, "branch.unknown")
}

func draftStaysOne(w world) {
	n, _ := w.propose("topic", "a.txt", "a\n")
	for _, step := range []struct {
		in    git.PullEditInput
		title string
		draft bool
	}{
		{git.PullEditInput{Draft: true, Changes: git.Changes{Title: "First"}}, "WIP: First", true},
		{git.PullEditInput{Changes: git.Changes{Title: "Better"}}, "WIP: Better", true},
		{git.PullEditInput{Changes: git.Changes{Title: "[wip] Best"}}, "[wip] Best", true},
		{git.PullEditInput{Ready: true}, "Best", false},
		{git.PullEditInput{Changes: git.Changes{Title: "Plain"}}, "Plain", false},
		{git.PullEditInput{Draft: true}, "WIP: Plain", true},
		{git.PullEditInput{Ready: true, Changes: git.Changes{Title: "Done"}}, "Done", false},
	} {
		step.in.Repo, step.in.Number = w.Repo, n
		got := must(w, git.PullEdit, step.in)
		w.Equal(got.Title, step.title)
		w.Equal(got.Draft, step.draft)
	}
}

func diffIsFiltered(w world) {
	w.Forge.Commit("topic", "docs/a b.md", "diff --git a/x b/x\n", "src/main.go", strings.Repeat("code\n", 100))
	n := w.Forge.OpenPull("topic", "main")
	whole := must(w, git.PullDiff, git.DiffInput{Repo: w.Repo, Number: n})
	docs := must(w, git.PullDiff, git.DiffInput{Repo: w.Repo, Number: n, Paths: []string{"./docs/"}})
	code := must(w, git.PullDiff, git.DiffInput{Repo: w.Repo, Number: n, Paths: []string{"*.go"}})
	w.True(docs.Diff != "" && code.Diff != "" && docs.Diff+code.Diff == whole.Diff && !whole.Truncated)
	cut := ends(w, git.PullDiff, git.DiffInput{Repo: w.Repo, Number: n, MaxBytes: whole.Bytes - 2}, envelope.Succeeded, "diff.truncated").Data
	w.True(cut.Truncated && cut.Bytes == whole.Bytes && cut.Diff+"+code\n" == whole.Diff)
	ends(w, git.PullDiff, git.DiffInput{Repo: w.Repo, Number: n, Paths: []string{"doc"}}, envelope.Succeeded, "diff.no_match")
}

func reviewIsChecked(w world) {
	old := w.Forge.Commit("topic", "b.txt", "b\n")
	n, sha := w.propose("topic", "a.txt", "1\n2\n")
	review := func(head string, verdict git.Verdict, remarks ...git.Remark) git.ReviewInput {
		return git.ReviewInput{Repo: w.Repo, Number: n, Head: head, Verdict: verdict, Remarks: remarks}
	}
	refused(w, git.PullReview, review(sha, git.Approve), envelope.Failed, "review.own")
	w.signIn(giteatest.Bob)
	refused(w, git.PullReview, review(old, git.Approve), envelope.Failed, "pr.head_moved") // Gitea would accept it
	refused(w, git.PullReview, review(sha[:12], git.Approve), envelope.Invalid, "input.invalid")
	refused(w, git.PullReview, review(sha, git.RequestChanges), envelope.Invalid, "input.invalid")
	res := refused(w, git.PullReview, review(sha, git.CommentOnly,
		git.Remark{Path: "a.txt", Line: 2, Body: "fine"}, git.Remark{Path: "a.txt", Line: 999, Body: "x"},
		git.Remark{Path: "c.txt", Line: 1, Body: "x"}, git.Remark{Path: "a.txt", Line: 1, Side: git.OldSide, Body: "x"},
	), envelope.Invalid, "review.outside_diff")
	w.True(len(res.Diagnostics) == 3 && says(res, "1-2"))
	w.Equal(must(w, git.PullReview, review(sha, git.Approve)).Verdict, git.Approve) // published, and no hidden draft
	w.Forge.AddReview(n, sha, "PENDING")
	refused(w, git.PullReview, review(sha, git.Approve), envelope.Failed, "review.draft_exists")
}

func threads(w world) {
	n, sha := w.propose("topic", "a.txt", "1\n2\n")
	remark := func(account string, remarks ...git.Remark) {
		w.signIn(account)
		must(w, git.PullReview, git.ReviewInput{Repo: w.Repo, Number: n, Head: sha, Verdict: git.CommentOnly, Remarks: remarks})
	}
	remark(giteatest.Bob, git.Remark{Path: "a.txt", Line: 2, Body: "Why?"}, git.Remark{Path: "a.txt", Line: 1, Body: "Good"})
	remark(giteatest.Alice, git.Remark{Path: "a.txt", Line: 2, Body: "Because"})
	w.Forge.Commit("topic", "b.txt", "b\n")
	var got []string
	for _, thread := range must(w, git.PullReviews, git.NumberInput{Repo: w.Repo, Number: n}).Threads {
		for _, c := range thread.Comments {
			got = append(got, fmt.Sprintf("%s:%d %s: %s", thread.Path, thread.Line, c.Author, c.Body))
		}
		w.True(bool(thread.Stale))
	}
	w.Equal(got, []string{"a.txt:1 bob: Good", "a.txt:2 bob: Why?", "a.txt:2 alice: Because"})
}

// blockers returns the codes of what blocks a merge, once the forge has stopped looking for conflicts.
func (w world) blockers(number int) (codes []string) {
	view := must(w, git.PullView, git.NumberInput{Repo: w.Repo, Number: number})
	for clock := capability.NewPoller(30 * time.Second); view.Conflicts && clock.Again(w.ctx); {
		view = must(w, git.PullView, git.NumberInput{Repo: w.Repo, Number: number})
	}
	for _, b := range view.Blockers {
		codes = append(codes, b.Code)
	}
	w.Equal(view.CanMerge, codes == nil)
	return codes
}

func viewExplains(w world) {
	w.Forge.Protect("main", 1, "ci / *")
	n, sha := w.propose("topic", "a.txt", "a\n")
	w.Forge.SetStatus(sha, "lint", "success") // green, but not the check that is required
	w.Forge.AddReview(n, sha, "REQUEST_CHANGES")
	w.Forge.AddReview(n, sha, "COMMENT")
	w.Equal(w.blockers(n), []string{git.CodeChecksPending, "pr.changes_requested", "pr.approvals_missing"})
	w.Forge.SetStatus(sha, "ci / test", "success")
	w.Forge.AddReview(n, sha, "APPROVED")
	w.Equal(w.blockers(n), []string(nil))
	w.Forge.SetStatus(w.Forge.Commit("topic", "a.txt", "b\n"), "ci / test", "failure")
	must(w, git.PullEdit, git.PullEditInput{Repo: w.Repo, Number: n, Changes: git.Changes{Title: "WIP: not yet"}})
	w.Equal(w.blockers(n), []string{"pr.draft", git.CodeChecksFailed, "pr.approvals_missing"}) // the approval is stale
	w.True(slices.Contains(w.blockers(w.Forge.AddPull("empty")), "pr.empty"))
}

func objectionStands(w world) {
	in := w.ready("topic")
	w.Forge.AddReview(in.Number, in.Head, "REQUEST_CHANGES")
	w.Forge.RequestReview(in.Number)
	w.Equal(w.blockers(in.Number), []string{"pr.changes_requested"})
	w.Forge.AddReview(in.Number, in.Head, "COMMENT")
	w.Equal(w.blockers(in.Number), []string{"pr.changes_requested"})
	w.Forge.Permit(giteatest.Bob, "read") // a mere reader has no say
	w.Equal(w.blockers(in.Number), []string(nil))
}

func releaseIsWhole(w world) {
	in := git.ReleaseInput{Repo: w.Repo, Tag: "v1", Assets: []capability.File{{Name: "a.bin", Content: []byte("a")}, {Name: "empty.bin"}}}
	w.Forge.Inject(fault.Answer("401", http.StatusUnauthorized, "{}"), 1, nthWrite(2))
	w.True(says(ends(w, git.ReleaseCreate, in, envelope.Uncertain, "operation.incomplete", capability.WithKey("k")), `done: create the release; upload "a.bin"`))
	ends(w, git.ReleaseView, git.ReleaseViewInput{Repo: w.Repo}, envelope.Failed, git.CodeNotFound) // still a draft
	must(w, git.ReleaseCreate, in, capability.WithKey("k"))
	w.Equal(len(must(w, git.ReleaseView, git.ReleaseViewInput{Repo: w.Repo}).Assets), 2)
	refused(w, git.ReleaseCreate, in, envelope.Failed, "release.exists")
	refused(w, git.ReleaseCreate, git.ReleaseInput{Repo: w.Repo, Tag: "v2", Ref: "nope"}, envelope.Failed, git.CodeNotFound)
}
