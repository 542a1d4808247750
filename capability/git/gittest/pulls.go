package gittest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

var pullContract = map[string]func(*testing.T, Fixture){
	"the open pull request is found behind a closed one": openPullIsFound,
	"a review is published with its lines":               reviewIsPublished,
	"checks come from every page":                        checksAreComplete,
}

func openPullIsFound(t *testing.T, f Fixture) {
	is := is.New(t)
	ctx, repo := t.Context(), f.FullName()
	f.Commit("release/1", "version", "1\n")
	sha := f.Commit("fix/é#1", "a.txt", "a\n")
	_, err := f.Forge.OpenPull(ctx, repo, "fix/é#1", "release/1")
	is.Equal(envelope.CodeOf(err), git.CodeNotFound)
	closed, err := f.Forge.EditPull(ctx, repo, f.OpenPull("fix/é#1", "release/1"), git.Edit{State: git.Closed})
	is.NoErr(err)
	is.Equal(closed.State, git.Closed)
	_, err = f.Forge.OpenPull(ctx, repo, "fix/é#1", "release/1")
	is.Equal(envelope.CodeOf(err), git.CodeNotFound)

	made, err := f.Forge.CreatePull(ctx, repo, git.PullDraft{Draft: git.Draft{Title: "Again", Body: " b\r\n"}, Head: "fix/é#1", Base: "release/1", Unready: true})
	is.NoErr(err)
	open, err := f.Forge.OpenPull(ctx, repo, "fix/é#1", "release/1")
	is.NoErr(err)
	is.Equal(open.Number, made.Number)
	is.Equal([]string{open.Head, open.HeadSHA, open.Base, open.Body, open.Fork}, []string{"fix/é#1", sha, "release/1", " b\r\n", ""})
	is.True(open.Draft && !open.Empty)

	for q, want := range map[*git.PullQuery]int{
		{State: git.AnyState}: 2, {State: git.Closed}: 1, {State: git.Merged}: 0, {State: git.Open, Head: "other"}: 0,
		{State: git.AnyState, Base: "main"}: 0, {State: git.Open, Author: "bob"}: 0, {State: git.Open, Author: "ALICE", Base: "release/1"}: 1,
	} {
		q.Limit = 30
		list, err := f.Forge.Pulls(ctx, repo, *q)
		is.NoErr(err)
		is.Equal(*list.Total, want)
	}
	_, err = f.Forge.Pulls(ctx, repo, git.PullQuery{State: git.Open, Author: "alcie", Limit: 1})
	is.Equal(envelope.CodeOf(err), "user.unknown")
}

func reviewIsPublished(t *testing.T, f Fixture) {
	is := is.New(t)
	ctx, repo := t.Context(), f.FullName()
	f.Commit("main", "a.txt", "1\n2\n3\n")
	sha := f.Commit("topic", "a.txt", "1\ntwo\n3\n", "d/é x.txt", "new\n")
	n := f.OpenPull("topic", "main")
	files, err := f.Forge.ChangedFiles(ctx, repo, n, 30)
	is.NoErr(err)
	is.Equal(files.Items, []git.ChangedFile{{Status: "modified", Additions: 1, Deletions: 1, Path: "a.txt"}, {Status: "added", Additions: 1, Path: "d/é x.txt"}})
	diff, diffed, err := f.Forge.Diff(ctx, repo, n)
	is.NoErr(err)
	is.Equal(diffed, sha)
	is.True(strings.Contains(diff, "@@ -1,3 +1,3 @@\n 1\n-2\n+two\n 3\n"))

	const earlier = 8 // more than a low page cap
	for range earlier {
		f.AddReview(n, sha, "COMMENT")
	}
	f.AddReview(n, sha, "PENDING") // hidden, but counted in Gitea's total
	added, err := f.Forge.AddReview(ctx, repo, n, git.ReviewDraft{Commit: sha, Verdict: git.CommentOnly, Body: " text\r\n", Remarks: []git.Remark{
		{Path: "a.txt", Line: 2, Side: git.OldSide, Body: "was"}, {Path: "d/é x.txt", Line: 1, Side: git.NewSide, Body: " is\n"},
	}})
	is.NoErr(err)
	is.True(added.Verdict == git.CommentOnly && added.Commit == sha && added.Body == " text\r\n" && added.LineComments == 2)
	reviews, err := f.Forge.Reviews(ctx, repo, n)
	is.NoErr(err)
	is.Equal(reviews[earlier:], []git.Review{added})
	lines, err := f.Forge.LineComments(ctx, repo, n, added.ID)
	is.NoErr(err)
	got := map[string]string{}
	for _, c := range lines {
		got[fmt.Sprint(c.Path, ":", c.Line, ":", c.Side)] = c.Body
	}
	is.Equal(got, map[string]string{"a.txt:2:old": "was", "d/é x.txt:1:new": " is\n"})
}

func checksAreComplete(t *testing.T, f Fixture) {
	is := is.New(t)
	ctx, repo := t.Context(), f.FullName()
	sha := f.Commit("fix/checks", "a.txt", "a\n")
	resolved, none, err := f.Forge.Checks(ctx, repo, "fix/checks")
	is.NoErr(err)
	is.True(resolved == sha && len(none) == 0)
	_, _, err = f.Forge.Checks(ctx, repo, "no-such-branch")
	is.Equal(envelope.CodeOf(err), git.CodeNotFound)

	want := map[string]git.CheckState{"error": git.Failure, "warning": git.Success, "skipped": git.Skipped, "made-up": git.Pending}
	f.SetStatus(sha, "error", "success")
	for word := range want {
		f.SetStatus(sha, word, word)
	}
	for i := range 52 {
		f.SetStatus(sha, fmt.Sprint("job ", i), "success")
		want[fmt.Sprint("job ", i)] = git.Success
	}
	set, err := f.Forge.SetCheck(ctx, repo, sha, git.Check{Context: "last", State: git.Failure, Description: "why", URL: "https://ci.example.test/1"})
	is.NoErr(err)
	is.Equal(set, git.Check{ID: set.ID, Context: "last", State: git.Failure, Description: "why", URL: "https://ci.example.test/1"})
	want["last"] = git.Failure
	_, checks, err := f.Forge.Checks(ctx, repo, "fix/checks")
	is.NoErr(err)
	got := map[string]git.CheckState{}
	for _, check := range checks {
		got[check.Context] = check.State
		is.True(check.ID <= set.ID)
	}
	is.Equal(got, want)
}
