package git

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Edit changes an issue or a pull request. What is zero stays as it is.
type Edit struct {
	Title string
	Body  *capability.Private
	State State
	// Assignees replaces them all.
	Assignees *[]string
	// Milestone points to the zero Milestone to clear it.
	Milestone *Milestone
	// Draft marks a pull request as one, or takes the mark away. It comes with Title, in
	// which a forge may keep the mark.
	Draft *bool
	// Base is for pull requests, and is never sent together with another field.
	Base string
}

// Changes is what an edit of an issue and of a pull request have in common.
type Changes struct {
	Title           string              `json:"title" role:"argument" validate:"max=250" help:"New title"`
	AddLabels       []string            `json:"addLabels" flag:"add-label" role:"argument" validate:"max=50" help:"Label to add"`
	RemoveLabels    []string            `json:"removeLabels" flag:"remove-label" role:"argument" validate:"max=50" help:"Label to remove"`
	AddAssignees    []string            `json:"addAssignees" flag:"add-assignee" role:"argument,commas" validate:"max=20" help:"User to assign beside the others, or @me"`
	RemoveAssignees []string            `json:"removeAssignees" flag:"remove-assignee" role:"argument,commas" validate:"max=20" help:"User to unassign, or @me"`
	Milestone       string              `json:"milestone" role:"argument" help:"Title of the new milestone"`
	RemoveMilestone bool                `json:"removeMilestone" role:"argument" help:"Take it out of its milestone"`
	Body            *capability.Private `json:"body" role:"input" help:"New text, which replaces the old"`
	RemoveBody      bool                `json:"removeBody" role:"argument" help:"Erase its text"`
}

// Canonicalize refuses changes that contradict each other.
func (c *Changes) Canonicalize() error {
	c.RemoveLabels = slices.Compact(slices.Sorted(slices.Values(c.RemoveLabels))) // each is a step, named after it
	if c.Milestone != "" && c.RemoveMilestone {
		return invalid("milestone", "cannot be set and removed at once; keep one")
	}
	if c.Body != nil && c.RemoveBody {
		return invalid("body", "cannot be set and removed at once; keep one")
	}
	return canonicalTitle(&c.Title)
}

// text returns what replaces the text, or nil if it stays.
func (c Changes) text() *capability.Private {
	if c.RemoveBody {
		return new(capability.Private)
	}
	return c.Body
}

func (c Changes) reassigns() bool { return len(c.AddAssignees)+len(c.RemoveAssignees) > 0 }

func (c Changes) touchesFields() bool {
	return c.Title != "" || c.text() != nil || c.Milestone != "" || c.RemoveMilestone || c.reassigns()
}

func (c Changes) empty() bool { return !c.touchesFields() && len(c.AddLabels)+len(c.RemoveLabels) == 0 }

func nothingToChange() error {
	return envelope.Invalid.New("input.invalid", "nothing to change was given; see --help for the flags")
}

// plan is Changes with every name resolved. It is the mark of each step of an edit.
type plan struct {
	Add    Filing `json:"add"`
	Digest string `json:"digest"`
	// Assignees is everyone who is to be assigned afterwards.
	Assignees []string `json:"assignees"`
	Unassign  []string `json:"unassign"`
	// Remove holds, for each of RemoveLabels, every label that it names.
	Remove [][]Label `json:"remove"`
	// Title is the one that it is to have, and Draft says that it is a draft and stays one.
	Title string `json:"title,omitzero"`
	Draft bool   `json:"draft,omitzero"`
}

// plan resolves every name, so that a mistake in the last step stops the first.
func (c Changes) plan(ctx context.Context, forge Forge, repo string, read func(context.Context) (Issue, error)) (p plan, _ error) {
	if c.Body != nil && c.Body.Blank() {
		return p, invalid("body", "is empty; leave it out to keep the text, or pass --remove-body to erase it")
	}
	var now Issue
	err := capability.Together(
		func() (err error) { now, err = read(ctx); return err },
		func() (err error) {
			p.Add, err = Triage{c.AddLabels, c.AddAssignees, c.Milestone}.resolve(ctx, forge, repo)
			return err
		},
		func() (err error) { p.Remove, err = c.labelsToRemove(ctx, forge, repo); return err },
		func() (err error) { p.Unassign, err = logins(ctx, forge, c.RemoveAssignees); return err },
	)
	if err != nil {
		return p, err
	}
	p.Title, p.Digest = cmp.Or(c.Title, now.Title), valueOr(c.Body, "").Digest()
	for _, user := range slices.Concat(now.Assignees, p.Add.Assignees) {
		if !containsFold(p.Assignees, user) && !containsFold(p.Unassign, user) {
			p.Assignees = append(p.Assignees, user)
		}
	}
	return p, p.check(ctx, now)
}

func (p plan) check(ctx context.Context, now Issue) error {
	for _, label := range slices.Concat(p.Remove...) {
		if slices.Contains(p.Add.Labels, label) {
			return invalid("removeLabels", "names a label that is also to be added; keep one")
		}
	}
	for _, user := range p.Unassign {
		if containsFold(p.Add.Assignees, user) {
			return invalid("removeAssignees", "names a user who is also to be assigned; keep one")
		}
		if !containsFold(now.Assignees, user) {
			capability.Current(ctx).Note("assignee.absent", "%q was not assigned to #%d", user, now.Number)
		}
	}
	return nil
}

func (c Changes) labelsToRemove(ctx context.Context, forge Vocabulary, repo string) ([][]Label, error) {
	if len(c.RemoveLabels) == 0 {
		return nil, nil
	}
	set, err := forge.Labels(ctx, repo)
	if err != nil {
		return nil, err
	}
	remove := make([][]Label, len(c.RemoveLabels))
	for i, name := range c.RemoveLabels {
		named, unknown := set.strictly(ctx, []string{name})
		for _, n := range named {
			remove[i] = append(remove[i], n.Matches...)
		}
		err = envelope.Join(err, unknown)
	}
	return remove, err
}

// edit returns the write of everything but the labels.
func (c Changes) edit(p plan) Edit {
	edit := Edit{Title: c.Title, Body: c.text(), Milestone: p.Add.Milestone}
	if c.Title != "" && p.Draft {
		edit.Draft = &p.Draft
	}
	if c.reassigns() {
		edit.Assignees = &p.Assignees
	}
	if c.RemoveMilestone {
		edit.Milestone = &Milestone{}
	}
	return edit
}

// lacks names what s does not have of edit.
func (c Changes) lacks(p plan, s Saved) []string {
	u := Filing{Assignees: p.Add.Assignees, Milestone: p.Add.Milestone}.lacks(s.Issue)
	u.unless(c.Title == "" || titled(s.Title, c.Title, p.Draft), "the whole title")
	u.unless(c.text() == nil || s.BodyDigest == p.Digest, "the text")
	u.unless(!c.RemoveMilestone || s.Milestone == nil, "the removal of the milestone")
	for _, user := range p.Unassign {
		u.unless(!containsFold(s.Assignees, user), "the removal of "+user)
	}
	return u
}

// titled reports whether a title is the wanted one, apart from a draft's mark before it.
func titled(title, wanted string, draft bool) bool {
	return title == wanted || draft && strings.HasSuffix(title, wanted)
}
