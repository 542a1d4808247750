package git

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// PullListInput selects pull requests.
type PullListInput struct {
	Repo
	State  State    `json:"state" role:"argument" default:"open" validate:"oneof=open closed merged all" help:"Only those in this state; closed includes merged"`
	Head   string   `json:"head" role:"argument" help:"Only those from this branch"`
	Base   string   `json:"base" role:"argument" help:"Only those into this branch"`
	Author string   `json:"author" role:"argument" help:"Only those opened by this user, or @me"`
	Labels []string `json:"labels" flag:"label" role:"argument" validate:"max=50" help:"Only those with every one of these labels"`
	capability.Page
}

// Canonicalize checks the base's name.
func (in *PullListInput) Canonicalize() error { return CheckRef("base", in.Base) }

// PullList lists pull requests.
var PullList = capability.Define(reading(capability.Spec{
	ID: "git.pr.list", Summary: "List pull requests, newest first",
	Examples: []string{"mosaic git pr list", "mosaic git pr list --head fix/crash --state all"},
}, "read:repository"), func(ctx context.Context, forge Forge, in PullListInput) (capability.List[Pull], error) {
	q := PullQuery{State: in.State, Head: in.Head, Base: in.Base, Limit: in.Max()}
	err := capability.Together(
		func() (err error) { q.Labels, err = filterLabels(ctx, forge, in.FullName, in.Labels); return err },
		func() (err error) { q.Author, err = login(ctx, forge, in.Author); return err },
	)
	if err != nil {
		return capability.List[Pull]{}, err
	}
	pulls, err := forge.Pulls(ctx, in.FullName, q)
	if err == nil && len(pulls.Items) == 0 && in.Base != "" { // only now, since pull requests outlive their base
		_, err = KnownBranch(ctx, forge, in.FullName, "base", in.Base)
	}
	return pulls, err
})

// PullCreateInput is a new pull request.
type PullCreateInput struct {
	Repo
	Head  string `json:"head" role:"target" validate:"required" help:"Branch that holds the changes, already pushed"`
	Base  string `json:"base" role:"argument" help:"Branch to merge into (default: the repository's default branch)"`
	Title string `json:"title" role:"argument" validate:"required,max=250" help:"The title"`
	Draft bool   `json:"draft" role:"argument" help:"Mark it as not ready to merge"`
	Triage
	Body capability.Private `json:"body" role:"input" help:"The pull request's text, up to 1 MiB"`
}

// Canonicalize trims the title and checks the branches' names.
func (in *PullCreateInput) Canonicalize() error {
	return envelope.Join(CheckRef("head", in.Head), CheckRef("base", in.Base), canonicalTitle(&in.Title))
}

// pullMark needs nothing to tell a new pull request from older ones: it is made only
// while none is open between the two branches.
type pullMark struct {
	Filing Filing `json:"filing"`
	Digest string `json:"digest"`
	Base   string `json:"base"`
}

// PullCreate opens a pull request.
var PullCreate = capability.DefineWrite(writing(capability.Spec{
	ID: "git.pr.create", Summary: "Open a pull request",
	Description: "It needs no clone. If one is already open between the two branches, the error gives its number.",
	Examples:    []string{"mosaic git pr create --head fix/crash --base main --title 'Fix the crash' --input body.md"},
}, "write:repository", "read:user"), func(ctx context.Context, w *capability.Write, forge Forge, in PullCreateInput) (SavedPull, error) {
	named := func(p SavedPull) bool { return titled(p.Title, in.Title, in.Draft) }
	return change[pullMark, SavedPull]{
		name:    "open the pull request",
		prepare: func(ctx context.Context) (pullMark, error) { return in.mark(ctx, forge) },
		send: func(ctx context.Context, m pullMark) (SavedPull, error) {
			return savedPull(forge.CreatePull(ctx, in.FullName, PullDraft{Draft{in.Title, in.Body, m.Filing}, in.Head, m.Base, in.Draft}))
		},
		read: func(ctx context.Context, m pullMark) ([]SavedPull, error) {
			open, err := ifAny(savedPull(forge.OpenPull(ctx, in.FullName, in.Head, m.Base)))
			if err != nil {
				return nil, err
			}
			return ours(ctx, forge, filter(open, named), SavedPull.origin)
		},
		is: func(m pullMark, p SavedPull) bool {
			return p.Head == in.Head && p.Base == m.Base && p.BodyDigest == m.Digest
		},
		lacks: func(m pullMark, p SavedPull) []string {
			u := m.Filing.lacks(p.Issue)
			u.unless(named(p), "the whole title")
			u.unless(p.Draft || !in.Draft, "the draft mark")
			return u
		},
		ref: SavedPull.ref,
	}.apply(ctx, w)
})

func (in PullCreateInput) mark(ctx context.Context, forge Forge) (m pullMark, err error) {
	m.Digest = in.Body.Digest()
	if m.Base, err = BranchOrDefault(ctx, forge, in.FullName, in.Base); err != nil {
		return m, err
	}
	if m.Base == in.Head {
		return m, invalid("head", "is the base branch itself; push the changes to a branch of their own")
	}
	err = capability.Together(
		branchExists(ctx, forge, in.FullName, "head", in.Head),
		branchExists(ctx, forge, in.FullName, "base", m.Base),
		func() (err error) { m.Filing, err = in.resolve(ctx, forge, in.FullName); return err },
		func() error {
			open, err := ifAny(forge.OpenPull(ctx, in.FullName, in.Head, m.Base))
			if err == nil && len(open) > 0 {
				return envelope.Failed.New("pr.exists", "#%d is already open from %s into %s; push to its branch, or edit it", open[0].Number, in.Head, m.Base)
			}
			return err
		},
	)
	return m, err
}
