package git

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Remark is a new comment on a line.
type Remark struct {
	Path string `json:"path" validate:"required"`
	// Line counts in the file, not in the diff.
	Line int `json:"line" validate:"min=1"`
	// Side is "new", which is the default, or "old" for a line that was removed.
	Side Side               `json:"side,omitzero"`
	Body capability.Private `json:"body" validate:"required"`
}

// ReviewDraft is a new review of one commit.
type ReviewDraft struct {
	Commit  string
	Verdict Verdict
	Body    capability.Private
	Remarks []Remark
}

// ReviewInput is a new review.
type ReviewInput struct {
	Repo
	Number  int                `json:"number" role:"target,positional" validate:"min=1" help:"Pull request number"`
	Verdict Verdict            `json:"verdict" role:"target" validate:"required,oneof=approve request-changes comment" help:"What the review says"`
	Head    string             `json:"head" role:"argument" validate:"required" help:"Full SHA of the commit that was reviewed"`
	Body    capability.Private `json:"body" role:"input" help:"The review's text; needed to request changes"`
	Remarks []Remark           `json:"comments" role:"input" validate:"max=200,dive" help:"Comments on lines: a JSON list of path, line, body and, for a removed line, side: old"`
}

// Canonicalize checks the SHA and each comment's path and side.
func (in *ReviewInput) Canonicalize() error {
	err := CanonicalSHA("head", &in.Head)
	for i := range in.Remarks {
		r, field := &in.Remarks[i], fmt.Sprintf("comments[%d]", i)
		if r.Side = cmp.Or(Side(strings.ToLower(string(r.Side))), NewSide); r.Side != NewSide && r.Side != OldSide {
			err = envelope.Join(err, invalid(field+".side", "must be one of: new, old"))
		}
		if r.Body.Blank() {
			err = envelope.Join(err, invalid(field+".body", "is empty; give it some text"))
		}
		err = envelope.Join(err, canonicalPath(field+".path", &r.Path))
	}
	return err
}

// Reviewed is the receipt for a new review.
type Reviewed struct {
	Standing
	// BodyDigest is the digest of the text as the forge stored it.
	BodyDigest string `json:"bodyDigest"`
}

func (r Review) receipt() Reviewed { return Reviewed{r.Standing, envelope.Digest(r.Body)} }

// reviewMark is what was asked for, and the newest review just before the send.
type reviewMark struct {
	Digest  string `json:"digest"`
	Remarks int    `json:"remarks"`
	After   int64  `json:"after"`
}

// PullReview reviews a pull request.
var PullReview = capability.DefineWrite(writing(capability.Spec{
	ID: "git.pr.review", Summary: "Approve a pull request, request changes or comment, with comments on lines",
	Description: "It is refused if the head has moved, or if a comment is on a line that the diff does not show; nothing is then sent.",
	Examples: []string{
		"mosaic git pr review 7 --head 3f2a1c9e0b7d4a56c8e1f2a3b4c5d6e7f8091a2b --verdict approve",
		"mosaic git pr review 7 --head 3f2a1c9e0b7d4a56c8e1f2a3b4c5d6e7f8091a2b --verdict request-changes --input summary.md --comments lines.json",
	},
}, "write:repository", "read:user"), func(ctx context.Context, w *capability.Write, forge Forge, in ReviewInput) (Reviewed, error) {
	return change[reviewMark, Reviewed]{
		name:    "publish the review",
		prepare: func(ctx context.Context) (reviewMark, error) { return in.mark(ctx, forge) },
		send: func(ctx context.Context, _ reviewMark) (Reviewed, error) {
			review, err := forge.AddReview(ctx, in.FullName, in.Number, ReviewDraft{in.Head, in.Verdict, in.Body, in.Remarks})
			return review.receipt(), err
		},
		read: func(ctx context.Context, m reviewMark) ([]Reviewed, error) {
			reviews, err := forge.Reviews(ctx, in.FullName, in.Number)
			if err != nil {
				return nil, err
			}
			return ours(ctx, forge, mapped(filter(reviews, func(r Review) bool { return r.ID > m.After }), Review.receipt), Reviewed.origin)
		},
		is: func(m reviewMark, r Reviewed) bool {
			return r.Verdict == in.Verdict && r.Commit == in.Head && r.BodyDigest == m.Digest && r.LineComments == m.Remarks
		},
		ref: func(r Reviewed) string { return strconv.FormatInt(r.ID, 10) },
	}.apply(ctx, w)
})

func (s Standing) origin() (author, url string) { return s.Author, s.URL }
