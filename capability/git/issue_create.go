package git

import (
	"context"
	"math"
	"strconv"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Draft is a new issue, or what a new pull request shares with one.
type Draft struct {
	Title string
	Body  capability.Private
	Filing
}

// Saved is the receipt for a write to an issue.
type Saved struct {
	Issue
	// BodyDigest is the digest of the text as the forge stored it.
	BodyDigest string `json:"bodyDigest"`
}

func saved(issue IssueDetail, err error) (Saved, error) {
	return Saved{issue.Issue, envelope.Digest(issue.Body)}, err
}

func (i Issue) origin() (author, url string) { return i.Author, i.URL }

func (i Issue) ref() string { return strconv.Itoa(i.Number) }

// CreateInput is a new issue.
type CreateInput struct {
	Repo
	Title string `json:"title" role:"argument" validate:"required,max=250" help:"The title"`
	Triage
	Body capability.Private `json:"body" role:"input" help:"The issue's text, up to 1 MiB"`
}

// Canonicalize trims the title.
func (in *CreateInput) Canonicalize() error { return canonicalTitle(&in.Title) }

// createMark is what was asked for, and the newest issue just before the send.
type createMark struct {
	Filing Filing    `json:"filing"`
	Digest string    `json:"digest"`
	After  int       `json:"after"`
	Since  time.Time `json:"since"`
}

// IssueCreate opens an issue.
var IssueCreate = capability.DefineWrite(writing(capability.Spec{
	ID: "git.issue.create", Summary: "Open an issue",
	Description: "An unknown label, assignee or milestone is refused before anything is written.",
	Examples:    []string{"mosaic git issue create --title 'Crash on start' --label bug --input report.md"},
}, "write:issue", "read:user"), func(ctx context.Context, w *capability.Write, forge Forge, in CreateInput) (Saved, error) {
	return change[createMark, Saved]{
		name:    "open the issue",
		prepare: func(ctx context.Context) (createMark, error) { return in.mark(ctx, forge) },
		send: func(ctx context.Context, m createMark) (Saved, error) {
			return saved(forge.CreateIssue(ctx, in.FullName, Draft{in.Title, in.Body, m.Filing}))
		},
		read: func(ctx context.Context, m createMark) ([]Saved, error) { return in.find(ctx, forge, m) },
		is:   func(m createMark, s Saved) bool { return s.Number > m.After && s.BodyDigest == m.Digest },
		lacks: func(m createMark, s Saved) []string {
			u := m.Filing.lacks(s.Issue)
			u.unless(s.Title == in.Title, "the whole title")
			return u
		},
		ref: Saved.ref,
	}.apply(ctx, w)
})

func (in CreateInput) mark(ctx context.Context, forge Forge) (createMark, error) {
	m := createMark{Digest: in.Body.Digest()}
	err := capability.Together(
		func() error {
			newest, err := forge.Issues(ctx, in.FullName, IssueQuery{State: AnyState, Limit: 1})
			for _, issue := range newest.Items {
				m.After, m.Since = issue.Number, issue.CreatedAt
			}
			return err
		},
		func() (err error) { m.Filing, err = in.resolve(ctx, forge, in.FullName); return err },
	)
	return m, err
}

// find reads the list, because a forge's search lags behind its writes.
func (in CreateInput) find(ctx context.Context, forge Forge, m createMark) ([]Saved, error) {
	recent, err := forge.Issues(ctx, in.FullName, IssueQuery{State: AnyState, Since: m.Since, Limit: math.MaxInt32})
	if err != nil {
		return nil, err
	}
	var matches []Saved
	for _, issue := range filter(recent.Items, func(i Issue) bool { return i.Number > m.After && i.Title == in.Title }) {
		whole, err := saved(forge.Issue(ctx, in.FullName, issue.Number))
		if err != nil {
			return nil, err
		}
		matches = append(matches, whole)
	}
	return ours(ctx, forge, matches, Saved.origin)
}
