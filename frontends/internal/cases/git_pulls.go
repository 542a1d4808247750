package cases

import (
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

const topic = "fix/crash"

// proposed opens pull request 1, which adds a.txt, and returns its head.
func proposed(h harness) (sha string) {
	sha = h.Forge.Commit(topic, "a.txt", "one\ntwo\n")
	h.Forge.OpenPull(topic, "main")
	return sha
}

// green is proposed with a check that has passed.
func green(h harness) (sha string) {
	sha = proposed(h)
	h.Forge.SetStatus(sha, "test", "success")
	return sha
}

func thePull(h harness) git.NumberInput {
	proposed(h)
	return git.NumberInput{Repo: h.Repo, Number: 1}
}

func pullCases() []mosaictest.Case {
	return []mosaictest.Case{
		mosaictest.NewCase(git.PullList, func(h harness) git.PullListInput { return git.PullListInput{Repo: thePull(h).Repo, Head: topic} },
			func(_ harness, out capability.List[git.Pull]) bool {
				return len(out.Items) == 1 && out.Items[0].Base == "main"
			}).As(policy.Reader),
		mosaictest.NewCase(git.PullView, thePull, func(_ harness, out git.Readiness) bool {
			return out.Head == topic && !out.CanMerge && out.CheckState == git.NoChecks
		}).As(policy.Reader),
		mosaictest.NewCase(git.PullDiff, func(h harness) git.DiffInput {
			return git.DiffInput{Repo: thePull(h).Repo, Number: 1, Paths: []string{"*.txt"}}
		}, func(_ harness, out git.Diff) bool { return strings.HasSuffix(out.Diff, "+one\n+two\n") }).As(policy.Reader),
		mosaictest.NewCase(git.PullFiles, func(h harness) git.NumberListInput { return git.NumberListInput{Repo: thePull(h).Repo, Number: 1} },
			func(_ harness, out capability.List[git.ChangedFile]) bool {
				return slices.Equal(out.Items, []git.ChangedFile{{Status: "added", Additions: 2, Path: "a.txt"}})
			}).As(policy.Reader),

		mosaictest.NewCase(git.PullCreate, func(h harness) git.PullCreateInput {
			h.Forge.Commit(topic, "a.txt", "one\n")
			h.Forge.AddLabel("bug")
			return git.PullCreateInput{Repo: h.Repo, Head: topic, Title: "Fix", Body: note, Triage: git.Triage{Labels: []string{"bug"}}}
		}, func(_ harness, out git.SavedPull) bool {
			return out.Number == 1 && out.Base == "main" && out.BodyDigest == envelope.Digest(note) && slices.Equal(out.Labels, []string{"bug"})
		}).As(policy.Implementer),
		mosaictest.NewCase(git.PullEdit, func(h harness) git.PullEditInput {
			h.Forge.Commit("next", "b.txt", "b\n")
			return git.PullEditInput{Repo: thePull(h).Repo, Number: 1, Base: "next", Draft: true, Changes: git.Changes{Title: "New", AddAssignees: []string{giteatest.Bob}}}
		}, func(_ harness, out git.SavedPull) bool {
			return out.Title == "WIP: New" && out.Draft && out.Base == "next" && len(out.Assignees) == 1
		}).As(policy.Implementer),
		mosaictest.NewCase(git.PullClose, thePull, func(_ harness, out git.SavedPull) bool { return out.State == git.Closed }).As(policy.Implementer),
		mosaictest.NewCase(git.PullReopen, func(h harness) git.NumberInput {
			defer h.Forge.CloseIssue(1)
			return thePull(h)
		}, func(_ harness, out git.SavedPull) bool { return out.State == git.Open }).As(policy.Implementer),
		mosaictest.NewCase(git.PullComment, func(h harness) git.CommentInput {
			return git.CommentInput{Repo: thePull(h).Repo, Number: 1, Body: note}
		},
			func(h harness, out git.Posted) bool {
				return out.ID > 0 && slices.Equal(h.Forge.Comments(1), []string{note})
			}).As(policy.Implementer),
	}
}

func reviewCases() []mosaictest.Case {
	merged := func(_ harness, out git.Merge) bool { return out.State == git.Merged && out.BaseSHA == out.MergeCommit }
	waiver := policy.Rule{Lanes: []string{policy.Orchestrator}, Capabilities: []string{git.PullMergeUnchecked.ID}}
	return []mosaictest.Case{
		mosaictest.NewCase(git.PullReview, func(h harness) git.ReviewInput {
			h.UseToken(h.Forge.Server.Tokens[giteatest.Bob])
			return git.ReviewInput{
				Repo: h.Repo, Number: 1, Head: proposed(h), Verdict: git.Approve, Body: note,
				Remarks: []git.Remark{{Path: "a.txt", Line: 2, Body: "A private remark"}},
			}
		}, func(_ harness, out git.Reviewed) bool { return out.Verdict == git.Approve && out.LineComments == 1 }).As(policy.Reviewer),
		mosaictest.NewCase(git.PullReviews, func(h harness) git.NumberInput {
			h.Forge.AddReview(1, proposed(h), "REQUEST_CHANGES")
			return git.NumberInput{Repo: h.Repo, Number: 1}
		}, func(_ harness, out git.Discussion) bool {
			return len(out.Reviews) == 1 && out.Reviews[0].Verdict == git.RequestChanges && out.Reviews[0].Commit == out.HeadSHA
		}).As(policy.Reader),

		mosaictest.NewCase(git.PullMerge, func(h harness) git.MergeInput {
			return git.MergeInput{Repo: h.Repo, Number: 1, Head: green(h), Method: "squash"}
		}, merged),
		mosaictest.NewCase(git.PullMergeUnchecked, func(h harness) git.MergeInput {
			return git.MergeInput{Repo: h.Repo, Number: 1, Head: proposed(h)}
		}, merged, mosaictest.WithGrants(waiver)),
	}
}
