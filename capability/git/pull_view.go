package git

import (
	"context"
	"fmt"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Readiness is a pull request, with whether it can merge and, if not, why.
type Readiness struct {
	Pull
	CanMerge bool `json:"canMerge"`
	// CheckState is what Checks come to.
	CheckState CheckState `json:"checkState"`
	// Conflicts is also true for the moment in which the forge is still finding out.
	Conflicts bool      `json:"conflicts"`
	Blockers  []Blocker `json:"blockers"`
	Checks    []Check   `json:"checks"`
	// Reviews holds each reviewer's standing verdict, without text.
	Reviews []Standing `json:"reviews"`
	Body    string     `json:"body" view:"block"`

	detail PullDetail
	base   Branch
}

// Blocker is one reason why a pull request cannot merge. A merge fails with the same code.
type Blocker struct {
	Code    string `json:"code" view:"column"`
	Message string `json:"message" view:"block"`
}

const codeConflict = "pr.conflict"

// PullView reads a pull request, and says whether it can merge.
var PullView = capability.Define(reading(capability.Spec{
	ID: "git.pr.view", Summary: "Show a pull request, whether it can merge and, if not, why",
	Description: "canMerge is true when nothing stands in the way of `git pr merge`; otherwise blockers lists every reason.",
	Examples:    []string{"mosaic git pr view 7", "mosaic git pr view 7 --format json"},
}, "read:repository"), func(ctx context.Context, forge Forge, in NumberInput) (Readiness, error) {
	return assess(ctx, forge, in.FullName, in.Number)
})

func assess(ctx context.Context, forge Forge, repo string, number int) (r Readiness, _ error) {
	var status Status
	var reviews []Review
	err := capability.Together(
		func() (err error) {
			if r.detail, err = forge.Pull(ctx, repo, number); err == nil {
				status, r.base, err = StatusOf(ctx, forge, repo, r.detail.Pull)
			}
			return err
		},
		func() (err error) { reviews, err = forge.Reviews(ctx, repo, number); return err },
	)
	r.Pull, r.Body, r.Conflicts = r.detail.Pull, r.detail.Body, r.detail.State == Open && !r.detail.Clean
	r.CheckState, r.Checks, r.Reviews = status.State, status.Checks, standings(reviews, r.HeadSHA)
	r.Blockers = r.blockers(status)
	r.CanMerge = len(r.Blockers) == 0
	return r, err
}

func (r Readiness) blockers(status Status) (blockers []Blocker) {
	block := func(blocked bool, code, format string, args ...any) {
		if blocked {
			blockers = append(blockers, Blocker{code, fmt.Sprintf(format, args...)})
		}
	}
	add := func(e *envelope.Error) { block(true, e.Code, "%s", e.Message) }
	if r.State != Open {
		add(notOpen(r.Issue))
		return blockers
	}
	block(r.Draft, "pr.draft", "it is a draft; when it is done, run `mosaic git pr edit --ready` with its number")
	block(r.detail.Empty, "pr.empty", "%s already has all its commits; push some, or close it", r.Base)
	if problem := status.Problem(); problem != nil {
		add(problem)
	}
	approvals := 0
	for _, review := range filter(r.Reviews, func(s Standing) bool { return s.Counts }) {
		block(review.Verdict == RequestChanges, "pr.changes_requested", "%s asked for changes, and has not approved since; see `mosaic git pr reviews %d`", review.Author, r.Number)
		if review.Verdict == Approve && review.Commit == r.HeadSHA {
			approvals++
		}
	}
	block(approvals < r.base.RequiredApprovals, "pr.approvals_missing", "%s needs %d approvals of the present head, and it has %d", r.Base, r.base.RequiredApprovals, approvals)
	block(r.Conflicts, codeConflict, "it conflicts with %s, unless the forge is still checking a push; merge or rebase onto %[1]s", r.Base)
	return blockers
}
