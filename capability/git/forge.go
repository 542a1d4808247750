package git

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
)

// Forge is one instance, reached with one credential. Every repo is canonical, and
// every error carries a verdict.
type Forge interface {
	IssueReader
	Commenter
	Vocabulary
}

// IssueReader reads issues.
type IssueReader interface {
	// Issues returns the matching issues, newest first, and never a pull request. An
	// unknown user in the query is UnknownName.
	Issues(ctx context.Context, repo string, q IssueQuery) (capability.List[Issue], error)
	// Issue returns one issue, without comments. A pull request's number is NotAnIssue.
	Issue(ctx context.Context, repo string, number int) (IssueDetail, error)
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

// Vocabulary lists the names that filters and edits may use.
type Vocabulary interface {
	Labels(ctx context.Context, repo string) (LabelSet, error)
	// Milestones returns them all, closed ones too.
	Milestones(ctx context.Context, repo string) ([]Milestone, error)
}

// NotAnIssue is the error for the number of a pull request: a grant for issues must
// not reach those.
func NotAnIssue(number int) error {
	return envelope.Invalid.New("issue.is_pull_request", "#%d is a pull request, and issue commands do not act on those", number).At("number")
}

// UnknownName is the error for a label, milestone or user that does not exist.
func UnknownName(field, name string, known []string) error {
	return envelope.Invalid.New(field+".unknown", "the %s %q is not known here; %s", field, name, suggest.Hint(name, known)).At(field)
}
