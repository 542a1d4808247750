package git

import "github.com/mosaicstack/mosaic/capability"

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups: map[string]string{
		"git":           "Work with repositories on a forge",
		"git branch":    "Read branches",
		"git comment":   "List, edit and delete comments",
		"git file":      "Read files without a clone",
		"git issue":     "Read and write issues",
		"git label":     "Read and write labels",
		"git milestone": "Read and write milestones",
		"git pr":        "Open, review and merge pull requests",
		"git release":   "Read and publish releases",
		"git repo":      "Work with repositories",
	},
	Capabilities: []capability.Entry{
		IssueList, IssueView, IssueComment, IssueCreate, IssueEdit, IssueClose, IssueReopen,
		CommentList, CommentEdit, CommentDelete,
		LabelList, LabelCreate, LabelEdit, LabelDelete,
		MilestoneList, MilestoneCreate, MilestoneEdit, MilestoneClose,
		PullList, PullView, PullCreate, PullEdit, PullClose, PullReopen, PullComment,
		PullDiff, PullFiles, PullReview, PullReviews, PullMerge, PullMergeUnchecked,
		RepoList, RepoView, RepoDeclare, BranchList, BranchView, FileList, FileView,
		ReleaseList, ReleaseView, ReleaseCreate,
	},
}

// reading completes the spec of a read that needs a token with the given scopes.
func reading(spec capability.Spec, scopes ...string) capability.Spec {
	spec.Effect, spec.Credential, spec.Scopes = capability.Read, capability.SeatCredential, scopes
	return spec
}

// writing is reading for a bounded mutation.
func writing(spec capability.Spec, scopes ...string) capability.Spec {
	spec = reading(spec, scopes...)
	spec.Effect = capability.BoundedMutation
	return spec
}
