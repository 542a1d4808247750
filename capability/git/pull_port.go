package git

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// PullReader reads pull requests.
type PullReader interface {
	// Pulls returns the matching pull requests, newest first.
	Pulls(ctx context.Context, repo string, q PullQuery) (capability.List[Pull], error)
	// Pull returns one. An issue's number is [NotAPull].
	Pull(ctx context.Context, repo string, number int) (PullDetail, error)
	// PullThread returns only what it shares with an issue, which costs a forge far less.
	PullThread(ctx context.Context, repo string, number int) (Issue, error)
	// OpenPull returns the open pull request from one of the repository's branches to another.
	OpenPull(ctx context.Context, repo, head, base string) (PullDetail, error)
}

// PullWriter opens, changes and merges pull requests.
type PullWriter interface {
	CreatePull(ctx context.Context, repo string, draft PullDraft) (PullDetail, error)
	EditPull(ctx context.Context, repo string, number int, edit Edit) (PullDetail, error)
	// Merge merges now or not at all, and only while the head is the given commit. It
	// never schedules a merge. A call that is cancelled may leave one half made.
	Merge(ctx context.Context, repo string, number int, head string, method MergeMethod) error
}

// ChangeReader reads what a pull request changes.
type ChangeReader interface {
	// Diff returns git's unified diff, and the commit that it leads to: for an open pull
	// request, its head at some moment of the call.
	Diff(ctx context.Context, repo string, number int) (text, head string, err error)
	ChangedFiles(ctx context.Context, repo string, number, limit int) (capability.List[ChangedFile], error)
}

// Pull is a pull request without its text.
type Pull struct {
	Issue
	Draft   bool   `json:"draft"`
	Head    string `json:"head" view:"flex"`
	HeadSHA string `json:"headSha"`
	// Fork is the repository that holds Head, if that is another one.
	Fork string `json:"fork,omitzero"`
	Base string `json:"base" view:"column"`
	// MergeCommit and MergedBy are set once it is merged.
	MergeCommit string `json:"mergeCommit,omitzero"`
	MergedBy    string `json:"mergedBy,omitzero"`
}

// PullDetail is a pull request with its text, and with what its forge says of merging it.
type PullDetail struct {
	Pull
	Body string
	// Clean says that the forge has tried the merge and found no conflict.
	Clean bool
	// Empty says that the base has all its commits.
	Empty bool
	// Method is the repository's usual way to merge.
	Method MergeMethod
}

// MergeMethod is a way to merge, such as "squash".
type MergeMethod string

// PullDraft is a new pull request.
type PullDraft struct {
	Draft
	Head, Base string
	// Unready marks it as a draft. A forge may do so with a prefix to the title.
	Unready bool
}

// PullQuery selects pull requests. Every condition must hold, and Closed includes Merged.
type PullQuery struct {
	State              State
	Labels             []Named[Label]
	Author, Head, Base string
	// Limit is the most pull requests to return.
	Limit int
}

// Matches reports whether pull meets every condition.
func (q PullQuery) Matches(pull Pull) bool {
	if q.State == Closed && pull.State == Merged {
		pull.State = Closed
	}
	return IssueQuery{State: q.State, Labels: q.Labels, Author: q.Author}.Matches(pull.Issue) &&
		(q.Head == "" || q.Head == pull.Head) && (q.Base == "" || q.Base == pull.Base)
}

// ChangedFile is a file that a pull request touches.
type ChangedFile struct {
	// Status is added, modified, deleted, renamed or copied.
	Status    string `json:"status" view:"column"`
	Additions int    `json:"additions" view:"column"`
	Deletions int    `json:"deletions" view:"column"`
	Path      string `json:"path" view:"flex"`
	// FormerPath is set for a renamed or copied file.
	FormerPath string `json:"formerPath,omitzero"`
}

// SavedPull is the receipt for a write to a pull request.
type SavedPull struct {
	Pull
	// BodyDigest is the digest of the text as the forge stored it.
	BodyDigest string `json:"bodyDigest"`
}

func savedPull(pull PullDetail, err error) (SavedPull, error) {
	return SavedPull{pull.Pull, envelope.Digest(pull.Body)}, err
}

func notOpen(pull Issue) *envelope.Error {
	return envelope.Failed.New("pr."+string(pull.State), "#%d is already %s", pull.Number, pull.State)
}

// HeadMoved is the error for a head that is no longer the commit that the caller saw.
func HeadMoved(code, pinned, now string) *envelope.Error {
	return envelope.Failed.New(code, "the head is %s, not %s; look at what changed before you go on", now, Short(pinned))
}

// at refuses a pull request that is not open with the given head.
func (p Pull) at(head string) error {
	switch {
	case p.State != Open:
		return notOpen(p.Issue)
	case p.HeadSHA != head:
		return HeadMoved("pr.head_moved", head, p.HeadSHA)
	}
	return nil
}
