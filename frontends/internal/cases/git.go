package cases

import (
	"slices"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

const note = "A private note\r\nwith two lines ✓\n"

func comment(h harness) git.CommentInput {
	return git.CommentInput{Repo: h.Repo, Number: h.Forge.AddIssue(gittest.Issue{Title: "Crash"}), Body: note}
}

func commented(h harness) git.CommentTarget {
	return git.CommentTarget{Repo: h.Repo, ID: h.Forge.AddComment(h.Forge.AddIssue(gittest.Issue{Title: "Crash"}), giteatest.Alice, "First")}
}

// Forge returns the cases of the git and ci domains.
func Forge() []mosaictest.Case { return gitCases() }

func gitCases() []mosaictest.Case {
	return slices.Concat(threadCases(), issueCases(), labelCases(), pullCases(), reviewCases(), repoCases(), statusCases(), runCases())
}

func threadCases() []mosaictest.Case {
	return []mosaictest.Case{
		mosaictest.NewCase(git.IssueList, func(h harness) git.ListInput {
			h.Forge.AddIssue(gittest.Issue{Title: "Wanted", Labels: []int64{h.Forge.AddLabel("needs review")}})
			h.Forge.AddIssue(gittest.Issue{Title: "Other"})
			return git.ListInput{Repo: h.Repo, Labels: []string{"needs review"}}
		}, func(_ harness, out capability.List[git.Issue]) bool {
			return len(out.Items) == 1 && out.Items[0].Title == "Wanted"
		}).As(policy.Reader),

		mosaictest.NewCase(git.IssueView, func(h harness) git.ViewInput {
			n := h.Forge.AddIssue(gittest.Issue{Title: "Leak", Body: "it is " + h.Token.Reveal()})
			h.Forge.AddComment(n, giteatest.Bob, "Rotate it")
			return git.ViewInput{Repo: h.Repo, Number: n, Comments: true}
		}, func(_ harness, out git.IssueDetail) bool {
			return out.Body == "it is "+redact.Mask && len(out.Comments) == 1
		}).As(policy.Reader),

		mosaictest.NewCase(git.IssueComment, comment, func(h harness, out git.Posted) bool {
			return out.BodyDigest == envelope.Digest(note) && slices.Equal(h.Forge.Comments(1), []string{note})
		}).As(policy.Implementer),

		mosaictest.NewCase(git.CommentList, func(h harness) git.NumberListInput {
			commented(h)
			return git.NumberListInput{Repo: h.Repo, Number: 1}
		}, func(_ harness, out capability.List[git.Comment]) bool {
			return len(out.Items) == 1 && out.Items[0].Body == "First"
		}).As(policy.Reader),

		mosaictest.NewCase(git.CommentEdit, func(h harness) git.CommentEditInput {
			return git.CommentEditInput{CommentTarget: commented(h), Body: note}
		}, func(h harness, out git.Posted) bool {
			return out.BodyDigest == envelope.Digest(note) && slices.Equal(h.Forge.Comments(1), []string{note})
		}).As(policy.Implementer),

		mosaictest.NewCase(git.CommentDelete, commented, func(h harness, out git.Posted) bool {
			return out.BodyDigest == envelope.Digest("First") && len(h.Forge.Comments(1)) == 0
		}).As(policy.Implementer),

		mosaictest.NewCase(git.RepoDeclare, func(h harness) git.DeclareInput {
			h.Checkout()
			return git.DeclareInput{Repo: h.Repo.FullName}
		}, func(h harness, out git.Declared) bool {
			return out.Declaration == git.Declaration{SchemaVersion: 1, Instance: h.Repo.Instance, Repo: h.Repo.FullName}
		}),
	}
}
