package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Triage holds the labels, assignees and milestone that a caller names.
type Triage struct {
	Labels    []string `json:"labels" flag:"label" role:"argument" validate:"max=50" help:"Label of the repository or its organisation"`
	Assignees []string `json:"assignees" flag:"assignee" role:"argument,commas" validate:"max=20" help:"User to assign, or @me"`
	Milestone string   `json:"milestone" role:"argument" help:"Title of a milestone"`
}

// Filing is a Triage whose names have been resolved.
type Filing struct {
	Labels    []Label    `json:"labels"`
	Assignees []string   `json:"assignees"`
	Milestone *Milestone `json:"milestone"`
}

// resolve reports every name that is not known, before a forge can drop it.
func (t Triage) resolve(ctx context.Context, forge Forge, repo string) (f Filing, _ error) {
	var labels, assignees, milestone error
	_ = capability.Together(
		func() error { f.Labels, labels = labelsNamed(ctx, forge, repo, t.Labels); return nil },
		func() error { f.Assignees, assignees = assignable(ctx, forge, repo, t.Assignees); return nil },
		func() error {
			if t.Milestone != "" {
				f.Milestone = new(Milestone)
				*f.Milestone, milestone = milestoneTitled(ctx, forge, repo, t.Milestone)
			}
			return nil
		},
	)
	return f, envelope.Join(labels, assignees, milestone)
}

func (f Filing) lacks(issue Issue) (u unmet) {
	for _, label := range f.Labels {
		u.unless(slices.Contains(issue.Labels, label.Name), fmt.Sprintf("the label %q", label.Name))
	}
	for _, user := range f.Assignees {
		u.unless(containsFold(issue.Assignees, user), "the assignee "+user)
	}
	u.unless(f.Milestone == nil || f.Milestone.Title == valueOr(issue.Milestone, ""), "the milestone")
	return u
}

// labelsNamed returns one label for each name: of several, the repository's oldest.
func labelsNamed(ctx context.Context, forge Vocabulary, repo string, names []string) ([]Label, error) {
	if len(names) == 0 {
		return nil, nil
	}
	set, err := forge.Labels(ctx, repo)
	if err != nil {
		return nil, err
	}
	named, err := set.strictly(ctx, names)
	return mapped(named, func(n Named[Label]) Label { return n.Matches[0] }), err
}

// strictly is resolve for a write, which needs the labels themselves.
func (s LabelSet) strictly(ctx context.Context, names []string) ([]Named[Label], error) {
	named, err := s.resolve(names)
	if err == nil {
		return named, nil
	}
	s.notePartial(ctx)
	return nil, err
}

func (s LabelSet) notePartial(ctx context.Context) {
	if s.Partial {
		capability.Current(ctx).Note("label.partial", "this token may not list the organisation's labels; give it the scope read:organization to use them")
	}
}

func logins(ctx context.Context, forge Commenter, users []string) (names []string, err error) {
	names = make([]string, len(users))
	for i := 0; i < len(users) && err == nil; i++ {
		names[i], err = login(ctx, forge, users[i])
	}
	return names, err
}

// assignable returns the users' logins, and refuses those that cannot be assigned.
func assignable(ctx context.Context, forge Forge, repo string, users []string) (names []string, _ error) {
	if len(users) == 0 {
		return nil, nil
	}
	var known []string
	err := capability.Together(
		func() (err error) { names, err = logins(ctx, forge, users); return err },
		func() (err error) { known, err = forge.Assignees(ctx, repo); return err },
	)
	if err != nil || known == nil {
		return names, err
	}
	for _, name := range names {
		if !containsFold(known, name) {
			err = envelope.Join(err, UnknownUser("assignee", name, known))
		}
	}
	return names, err
}

// milestoneTitled returns the one milestone with a title. An open one wins over closed ones.
func milestoneTitled(ctx context.Context, forge Vocabulary, repo, title string) (Milestone, error) {
	named, err := findMilestone(ctx, forge, repo, strings.TrimSpace(title))
	if open := filter(named.Matches, func(m Milestone) bool { return m.State == Open }); len(open) > 0 {
		named.Matches = open
	}
	return only("milestone", named, err)
}

// only returns the one thing that bears a name.
func only[T any](field string, named Named[T], err error) (item T, _ error) {
	switch {
	case err != nil:
		return item, err
	case len(named.Matches) != 1:
		return item, envelope.Invalid.New(field+".ambiguous", "%d %ss are named %q; rename all but one on the forge", len(named.Matches), field, named.Name).At(field)
	}
	return named.Matches[0], nil
}
