package git

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
)

// Forge is one instance, reached with one credential. Every repo is canonical, and
// every error carries a verdict; what is missing has the code [CodeNotFound]. A write
// is sent once, and returns what the forge stored, which may be less than was asked.
type Forge interface {
	IssueReader
	IssueWriter
	Commenter
	CommentEditor
	Vocabulary
	LabelWriter
	MilestoneWriter
	PullReader
	PullWriter
	ChangeReader
	Reviewer
	Checker
	RepoReader
	Brancher
	ReleaseReader
	ReleaseWriter
}

// IssueReader reads issues.
type IssueReader interface {
	// Issues returns the matching issues, newest first, and never a pull request. An
	// unknown user in the query is UnknownUser.
	Issues(ctx context.Context, repo string, q IssueQuery) (capability.List[Issue], error)
	// Issue returns one issue, without comments. A pull request's number is NotAnIssue.
	Issue(ctx context.Context, repo string, number int) (IssueDetail, error)
}

// IssueWriter opens and changes issues. Its label methods serve pull requests too.
type IssueWriter interface {
	CreateIssue(ctx context.Context, repo string, draft Draft) (IssueDetail, error)
	EditIssue(ctx context.Context, repo string, number int, edit Edit) (IssueDetail, error)
	AddLabels(ctx context.Context, repo string, number int, labels []Label) error
	RemoveLabel(ctx context.Context, repo string, number int, label Label) error
}

// Commenter reads and writes the comments of an issue or a pull request.
type Commenter interface {
	// Comments returns them all, oldest first.
	Comments(ctx context.Context, repo string, number int) ([]Comment, error)
	// AddComment sends once. After an Uncertain error the comment may exist.
	AddComment(ctx context.Context, repo string, number int, body capability.Private) (Comment, error)
	// Viewer returns the login of the credential's user. Narrow tokens may not ask.
	Viewer(ctx context.Context) (string, error)
}

// CommentEditor reaches single comments by id.
type CommentEditor interface {
	Comment(ctx context.Context, repo string, id int64) (Comment, error)
	EditComment(ctx context.Context, repo string, id int64, body capability.Private) (Comment, error)
	DeleteComment(ctx context.Context, repo string, id int64) error
}

// Vocabulary lists the names that filters and edits may use.
type Vocabulary interface {
	Labels(ctx context.Context, repo string) (LabelSet, error)
	// Milestones returns them all, closed ones too.
	Milestones(ctx context.Context, repo string) ([]Milestone, error)
	// Assignees returns the logins that can be assigned, or nil if the token may not ask.
	Assignees(ctx context.Context, repo string) ([]string, error)
}

// LabelWriter changes a repository's own labels.
type LabelWriter interface {
	CreateLabel(ctx context.Context, repo string, label Label) (Label, error)
	// EditLabel overwrites the label with the same ID.
	EditLabel(ctx context.Context, repo string, label Label) (Label, error)
	DeleteLabel(ctx context.Context, repo string, label Label) error
}

// MilestoneWriter changes milestones. It ignores their counts of issues.
type MilestoneWriter interface {
	CreateMilestone(ctx context.Context, repo string, milestone Milestone) (Milestone, error)
	// EditMilestone overwrites the milestone with the same ID.
	EditMilestone(ctx context.Context, repo string, milestone Milestone) (Milestone, error)
}

// CodeNotFound is the code of the error for anything that a forge does not have.
const CodeNotFound = "provider.not_found"

func missing(err error) bool { return envelope.CodeOf(err) == CodeNotFound }

// NotAnIssue is the error for the number of a pull request: a grant for issues must
// not reach those.
func NotAnIssue(number int) error {
	return envelope.Invalid.New("issue.is_pull_request", "#%d is a pull request, and issue commands do not act on those", number).At("number")
}

// NotAPull is the error for the number of an issue, which a grant for pull requests must not reach.
func NotAPull(number int) error {
	return envelope.Invalid.New("pr.is_issue", "#%d is an issue, and pull request commands do not act on those", number).At("number")
}

// UnknownName is the error for a label, milestone, workflow or step that does not exist.
func UnknownName(field, name string, known []string) error {
	return envelope.Invalid.New(field+".unknown", unknownHere, field, name, suggest.Hint(name, known)).At(field)
}

// UnknownUser is UnknownName for a user, which has one code whatever field names it.
func UnknownUser(field, name string, known []string) error {
	return envelope.Invalid.New("user.unknown", unknownHere, field, name, suggest.Hint(name, known)).At(field)
}

const unknownHere = "the %s %q is not known here; %s"
