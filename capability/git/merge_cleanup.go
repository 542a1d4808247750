package git

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// cleanUp deletes a merged pull request's branch, and reports whether it is gone. The
// merge stands whatever happens here, so the step's result is its problem, if any.
func cleanUp(ctx context.Context, w *capability.Write, forge Brancher, repo string, pull Pull) bool {
	problem, err := capability.Once(ctx, w, capability.Step[capability.None, string]{
		Name: "delete the branch",
		Send: func(ctx context.Context, _ capability.None) (string, error) {
			return deleteBranch(ctx, forge, repo, pull), nil
		},
		Find: func(ctx context.Context, _ capability.None) ([]string, error) {
			return []string{unlessGone(ctx, forge, repo, pull.Head, "the attempt was interrupted")}, nil
		},
	})
	if err != nil {
		problem = messageOf(err)
	}
	if problem != "" {
		capability.Current(ctx).Note("pr.branch_kept", "#%d is merged, but its branch %s may still be there: %s", pull.Number, pull.Head, problem)
	}
	return problem == ""
}

func deleteBranch(ctx context.Context, forge Brancher, repo string, pull Pull) (problem string) {
	if pull.Fork != "" {
		return "it is in another repository"
	}
	switch branch, err := forge.Branch(ctx, repo, pull.Head); {
	case missing(err):
		return ""
	case err != nil:
		return messageOf(err)
	case branch.SHA != pull.HeadSHA:
		return "it has commits that were not merged"
	}
	problem = "the forge took the deletion, but still shows the branch"
	if err := forge.DeleteBranch(ctx, repo, pull.Head); err != nil {
		problem = messageOf(err)
	}
	return unlessGone(ctx, forge, repo, pull.Head, problem)
}

func unlessGone(ctx context.Context, forge Brancher, repo, branch, problem string) string {
	if _, err := forge.Branch(ctx, repo, branch); missing(err) {
		return ""
	}
	return problem
}

func messageOf(err error) string { return envelope.Classify(err, envelope.Failed).Message }
