package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
)

func (in ReviewInput) mark(ctx context.Context, forge Forge) (reviewMark, error) {
	m := reviewMark{Digest: in.Body.Digest(), Remarks: len(in.Remarks)}
	if in.Body.Blank() && (in.Verdict == RequestChanges || in.Verdict == CommentOnly && len(in.Remarks) == 0) {
		return m, invalid("body", "is needed for this verdict; give the review's text with --input")
	}
	err := capability.Together(
		func() error { return in.checkPull(ctx, forge) },
		func() (err error) { m.After, err = in.lastReview(ctx, forge); return err },
		func() error { return in.checkRemarks(ctx, forge) },
	)
	return m, err
}

func (in ReviewInput) checkPull(ctx context.Context, forge Forge) error {
	var pull PullDetail
	var viewer string
	err := capability.Together(
		func() (err error) { pull, err = forge.Pull(ctx, in.FullName, in.Number); return err },
		func() error { viewer, _ = forge.Viewer(ctx); return nil }, // if the token may not ask, the forge refuses instead
	)
	if err = cmp.Or(err, pull.at(in.Head)); err == nil && in.Verdict != CommentOnly && strings.EqualFold(viewer, pull.Author) {
		return envelope.Failed.New("review.own", "%s opened #%d, and so may only comment on it; a reviewer needs a forge account of its own", viewer, in.Number)
	}
	return err
}

// lastReview returns the newest review's id. It refuses while the user has a draft,
// whose comments a forge would publish along with the new ones.
func (in ReviewInput) lastReview(ctx context.Context, forge Forge) (id int64, _ error) {
	reviews, err := forge.Reviews(ctx, in.FullName, in.Number)
	if err != nil {
		return 0, err
	}
	for _, r := range reviews {
		id = max(id, r.ID)
	}
	if drafts, err := ours(ctx, forge, filter(reviews, func(r Review) bool { return r.Verdict == Unsent }), Review.origin); err != nil || len(drafts) > 0 {
		return 0, envelope.Failed.New("review.draft_exists", "this user has an unsent review of #%d, which would be published along with this one; send or delete it on the forge first", in.Number)
	}
	return id, nil
}

func (in ReviewInput) checkRemarks(ctx context.Context, forge ChangeReader) error {
	if len(in.Remarks) == 0 {
		return nil
	}
	text, _, err := forge.Diff(ctx, in.FullName, in.Number)
	if err != nil {
		return err
	}
	files, err := splitDiff(text)
	if err != nil {
		return err
	}
	for i, r := range in.Remarks {
		if problem := r.misplaced(files); problem != "" {
			field := fmt.Sprintf("comments[%d]", i)
			err = envelope.Join(err, envelope.Invalid.New("review.outside_diff", "%s: %s", field, problem).At(field))
		}
	}
	return err
}

// misplaced says why the diff has no place for the remark, or returns "".
func (r Remark) misplaced(files []fileDiff) string {
	names := mapped(files, func(f fileDiff) string { return cmp.Or(f.NewName, f.OldName) })
	if !slices.Contains(names, r.Path) {
		return "the pull request changes no file at this path; " + suggest.Hint(r.Path, names)
	}
	var shown []string
	for _, span := range files[slices.Index(names, r.Path)].spans(r.Side) {
		if span[0] <= r.Line && r.Line <= span[1] {
			return ""
		}
		shown = append(shown, fmt.Sprintf("%d-%d", span[0], span[1]))
	}
	return fmt.Sprintf("the diff does not show line %d; on the %s side of %s it shows: %s", r.Line, r.Side, r.Path, cmp.Or(strings.Join(shown, ", "), "nothing"))
}
