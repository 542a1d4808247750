package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
)

// Reviewer reads and writes the reviews of a pull request.
type Reviewer interface {
	// Reviews returns them all, oldest first, with any draft that the token can see.
	Reviews(ctx context.Context, repo string, number int) ([]Review, error)
	// LineComments returns the comments on lines that a review holds.
	LineComments(ctx context.Context, repo string, number int, review int64) ([]LineComment, error)
	// AddReview publishes a review with its comments, or leaves them as a draft.
	AddReview(ctx context.Context, repo string, number int, draft ReviewDraft) (Review, error)
}

// Verdict is what a review says.
type Verdict string

// The verdicts. Unsent is that of a draft, which only its author sees.
const (
	Approve        Verdict = "approve"
	RequestChanges Verdict = "request-changes"
	CommentOnly    Verdict = "comment"
	Unsent         Verdict = "draft"
)

// Side is a side of a diff.
type Side string

// The sides.
const (
	NewSide Side = "new"
	OldSide Side = "old"
)

// Staleness says that something was written about an earlier head.
type Staleness bool

func (s Staleness) String() string {
	if s {
		return "stale"
	}
	return "current"
}

// Standing is a review without its text.
type Standing struct {
	ID      int64   `json:"id"`
	Author  string  `json:"author" view:"column"`
	Verdict Verdict `json:"verdict" view:"column"`
	// Commit is the head that was reviewed, and Stale says that it no longer is the head.
	Commit string    `json:"commit"`
	Stale  Staleness `json:"stale" view:"column"`
	// Counts says that its author has a say in merging, and that it was not dismissed.
	Counts       bool      `json:"counts"`
	LineComments int       `json:"lineComments"`
	SubmittedAt  time.Time `json:"submittedAt" view:"column"`
	URL          string    `json:"url"`
}

// Review is a review with its text.
type Review struct {
	Standing
	Body string `json:"body" view:"block"`
}

// LineComment is a comment on a line of a diff.
type LineComment struct {
	Comment
	Path     string
	Line     int
	Side     Side
	Resolved bool
}

// Thread is the conversation about one line.
type Thread struct {
	Path string `json:"path" view:"flex"`
	Line int    `json:"line" view:"column"`
	Side Side   `json:"side" view:"column"`
	// Stale says that it began on an earlier head, so the line may have moved.
	Stale    Staleness `json:"stale" view:"column"`
	Resolved bool      `json:"resolved"`
	Comments []Comment `json:"comments" view:"block"`
}

// Discussion is everything that reviewers have said.
type Discussion struct {
	HeadSHA string   `json:"headSha"`
	Reviews []Review `json:"reviews"`
	Threads []Thread `json:"threads"`
}

// PullReviews reads the reviews of a pull request, and the threads on its lines.
var PullReviews = capability.Define(reading(capability.Spec{
	ID: "git.pr.reviews", Summary: "Show every review of a pull request, and every thread with its path and line",
	Examples: []string{"mosaic git pr reviews 7"},
}, "read:repository"), func(ctx context.Context, forge Forge, in NumberInput) (d Discussion, _ error) {
	var comments [][]LineComment
	err := capability.Together(
		func() error {
			pull, err := forge.Pull(ctx, in.FullName, in.Number)
			d.HeadSHA = pull.HeadSHA
			return err
		},
		func() (err error) {
			if d.Reviews, err = forge.Reviews(ctx, in.FullName, in.Number); err != nil {
				return err
			}
			d.Reviews = filter(d.Reviews, func(r Review) bool { return r.Verdict != Unsent })
			comments, err = capability.Each(d.Reviews, func(r Review) ([]LineComment, error) {
				if r.LineComments == 0 {
					return nil, nil
				}
				return forge.LineComments(ctx, in.FullName, in.Number, r.ID)
			})
			return err
		},
	)
	if err == nil {
		d.weave(comments)
	}
	return d, err
})

// weave gathers each review's comments into threads, in the order of the files.
func (d *Discussion) weave(comments [][]LineComment) {
	for i := range d.Reviews {
		review := &d.Reviews[i]
		review.Stale = review.Commit != d.HeadSHA
		for _, c := range comments[i] {
			at := slices.IndexFunc(d.Threads, func(t Thread) bool { return t.Path == c.Path && t.Line == c.Line && t.Side == c.Side })
			if at < 0 {
				at, d.Threads = len(d.Threads), append(d.Threads, Thread{Path: c.Path, Line: c.Line, Side: c.Side, Stale: review.Stale, Resolved: c.Resolved})
			}
			d.Threads[at].Comments = append(d.Threads[at].Comments, c.Comment)
		}
	}
	for _, t := range d.Threads {
		slices.SortFunc(t.Comments, func(a, b Comment) int { return cmp.Compare(a.ID, b.ID) })
	}
	slices.SortFunc(d.Threads, func(a, b Thread) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Side, b.Side))
	})
}

// standings returns each reviewer's last verdict. A comment does not replace an
// approval or a request for changes.
func standings(reviews []Review, head string) (last []Standing) {
	for _, r := range reviews {
		r.Stale = r.Commit != head
		switch at := slices.IndexFunc(last, func(s Standing) bool { return strings.EqualFold(s.Author, r.Author) }); {
		case r.Verdict == Unsent:
		case at < 0:
			last = append(last, r.Standing)
		case r.Verdict != CommentOnly || last[at].Verdict == CommentOnly:
			last[at] = r.Standing
		}
	}
	return last
}
