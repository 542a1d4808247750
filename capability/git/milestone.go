package git

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// MilestoneListInput selects milestones.
type MilestoneListInput struct {
	Repo
	State State `json:"state" role:"argument" default:"open" validate:"oneof=open closed all" help:"Only milestones in this state"`
	capability.Page
}

// MilestoneList lists milestones.
var MilestoneList = capability.Define(reading(capability.Spec{
	ID: "git.milestone.list", Summary: "List milestones", Examples: []string{"mosaic git milestone list --state all"},
}, "read:issue"), func(ctx context.Context, forge Forge, in MilestoneListInput) (capability.List[Milestone], error) {
	milestones, err := forge.Milestones(ctx, in.FullName)
	return capability.Paged(filter(milestones, func(m Milestone) bool { return in.State == AnyState || m.State == in.State }), in.Page), err
})

// MilestoneTarget names a milestone.
type MilestoneTarget struct {
	Repo
	Title string `json:"title" role:"target,positional" validate:"required,max=50" help:"The milestone's title"`
}

// Canonicalize trims the title.
func (t *MilestoneTarget) Canonicalize() error { return CanonicalLine("title", &t.Title) }

// MilestoneInput is a milestone's title and details.
type MilestoneInput struct {
	MilestoneTarget
	Due         time.Time `json:"due" role:"argument" help:"Day on which it is due, such as 2027-01-31"`
	Description *string   `json:"description" role:"argument" help:"What the milestone is for"`
}

// Canonicalize refuses a time of day, and so also an age such as 7d, which lies in the past.
func (in *MilestoneInput) Canonicalize() error {
	if !in.Due.Equal(in.Due.Truncate(24 * time.Hour)) {
		return invalid("due", "must be a day, such as 2027-01-31")
	}
	return nil
}

// over returns m with the details that were given.
func (in MilestoneInput) over(m Milestone) Milestone {
	if m.Description = valueOr(in.Description, m.Description); !in.Due.IsZero() {
		m.Due = new(in.Due.Format(time.DateOnly))
	}
	return m
}

// MilestoneCreate makes a milestone.
var MilestoneCreate = capability.DefineWrite(writing(capability.Spec{
	ID: "git.milestone.create", Summary: "Create a milestone",
	Description: "A title that another milestone has, in any letter case, is refused.",
	Examples:    []string{"mosaic git milestone create v1.0 --due 2027-03-31"},
}, "write:issue"), func(ctx context.Context, w *capability.Write, forge Forge, in MilestoneInput) (Milestone, error) {
	c := milestoneChange(forge, in.FullName, "create the milestone", forge.CreateMilestone, func(ctx context.Context) (Milestone, error) {
		m := in.over(Milestone{Title: in.Title, State: Open})
		return m, titleIsFree(ctx, forge, in.FullName, m)
	})
	c.ref = func(m Milestone) string { return strconv.FormatInt(m.ID, 10) }
	return c.apply(ctx, w)
})

// MilestoneEditInput changes a milestone.
type MilestoneEditInput struct {
	MilestoneInput
	NewTitle string `json:"newTitle" role:"argument" validate:"max=50" help:"New title"`
	Reopen   bool   `json:"reopen" role:"argument" help:"Open it again"`
}

// Canonicalize refuses an edit that changes nothing.
func (in *MilestoneEditInput) Canonicalize() error {
	if in.NewTitle == "" && !in.Reopen && in.Due.IsZero() && in.Description == nil {
		return nothingToChange()
	}
	return CanonicalLine("newTitle", &in.NewTitle)
}

// MilestoneEdit changes a milestone.
var MilestoneEdit = capability.DefineWrite(writing(capability.Spec{
	ID: "git.milestone.edit", Summary: "Rename or reopen a milestone, or change its date or description", Destructive: true,
	Examples: []string{"mosaic git milestone edit v1.0 --due 2027-04-30"},
}, "write:issue"), func(ctx context.Context, w *capability.Write, forge Forge, in MilestoneEditInput) (Milestone, error) {
	return milestoneChange(forge, in.FullName, "edit the milestone", forge.EditMilestone, func(ctx context.Context) (Milestone, error) {
		m, err := milestoneTitled(ctx, forge, in.FullName, in.Title)
		if m = in.over(m); in.Reopen {
			m.State = Open
		}
		if err != nil || in.NewTitle == "" {
			return m, err
		}
		m.Title = in.NewTitle
		return m, titleIsFree(ctx, forge, in.FullName, m)
	}).apply(ctx, w)
})

// MilestoneClose closes a milestone.
var MilestoneClose = capability.DefineWrite(writing(capability.Spec{
	ID: "git.milestone.close", Summary: "Close a milestone", Examples: []string{"mosaic git milestone close v1.0"},
}, "write:issue"), func(ctx context.Context, w *capability.Write, forge Forge, in MilestoneTarget) (Milestone, error) {
	return milestoneChange(forge, in.FullName, "close the milestone", forge.EditMilestone, func(ctx context.Context) (Milestone, error) {
		m, err := milestoneTitled(ctx, forge, in.FullName, in.Title)
		m.State = Closed
		return m, err
	}).apply(ctx, w)
})

// milestoneChange writes the milestone that want returns. A new one has no ID.
func milestoneChange(forge Vocabulary, repo, name string, write func(context.Context, string, Milestone) (Milestone, error), want func(context.Context) (Milestone, error)) change[Milestone, Milestone] {
	return change[Milestone, Milestone]{
		name: name, prepare: want,
		send: func(ctx context.Context, m Milestone) (Milestone, error) { return write(ctx, repo, m) },
		read: func(ctx context.Context, _ Milestone) ([]Milestone, error) { return forge.Milestones(ctx, repo) },
		is:   func(want, got Milestone) bool { return cmp.Or(want.ID, got.ID) == got.ID && want.Title == got.Title },
		lacks: func(want, got Milestone) []string {
			var u unmet
			u.unless(want.State == got.State, "the state")
			u.unless(want.Description == got.Description, "the description")
			u.unless(valueOr(want.Due, "") == valueOr(got.Due, ""), "the due date")
			return u
		},
	}
}

func titleIsFree(ctx context.Context, forge Vocabulary, repo string, wanted Milestone) error {
	milestones, err := forge.Milestones(ctx, repo)
	for _, m := range milestones {
		if m.ID != wanted.ID && strings.EqualFold(m.Title, wanted.Title) {
			return envelope.Failed.New("milestone.exists", "there is a milestone %q already, and it is %s; use it, or choose another title", m.Title, m.State)
		}
	}
	return err
}
