package git

import (
	"context"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// lookUp finds what bears a name: in its exact spelling or, if only one spelling
// differs from it in letter case alone, in that.
func lookUp[T any](field, name string, known []T, nameOf func(T) string) (Named[T], error) {
	var names, spellings []string
	for _, item := range known {
		names = append(names, nameOf(item))
		if strings.EqualFold(nameOf(item), name) && !slices.Contains(spellings, nameOf(item)) {
			spellings = append(spellings, nameOf(item))
		}
	}
	if len(spellings) == 1 {
		name = spellings[0]
	}
	matches := slices.DeleteFunc(slices.Clone(known), func(item T) bool { return nameOf(item) != name })
	if len(matches) == 0 {
		return Named[T]{Name: name}, UnknownName(field, name, names)
	}
	return Named[T]{name, matches}, nil
}

// resolve looks names up. One that is no label but holds commas is a list of labels.
// The result has an element for every name, even beside an error.
func (s LabelSet) resolve(names []string) (labels []Named[Label], err error) {
	for _, name := range names {
		label, unknown := lookUp("label", name, s.Labels, func(l Label) string { return l.Name })
		found := []Named[Label]{label}
		if parts := strings.Split(name, ","); unknown != nil && len(parts) > 1 {
			for i := range parts {
				parts[i] = strings.TrimSpace(parts[i])
			}
			found, unknown = s.resolve(parts)
		}
		labels, err = append(labels, found...), envelope.Join(err, unknown)
	}
	return labels, err
}

// filterLabels resolves the labels of a filter. A token that cannot list the owner's
// labels can still see them on issues, so any issue that carries a name vouches for it.
func filterLabels(ctx context.Context, forge Forge, repo string, names []string) ([]Named[Label], error) {
	if len(names) == 0 {
		return nil, nil
	}
	set, err := forge.Labels(ctx, repo)
	if err != nil {
		return nil, err
	}
	labels, unknown := set.resolve(names)
	if unknown == nil || !set.Partial {
		return labels, unknown
	}
	for _, label := range labels {
		if len(label.Matches) > 0 {
			continue
		}
		carriers, err := forge.Issues(ctx, repo, IssueQuery{State: AnyState, Labels: []Named[Label]{label}, Limit: 1})
		if err != nil {
			return nil, err
		}
		if len(carriers.Items) == 0 {
			_, unknown = set.resolve([]string{label.Name})
			return nil, unknown
		}
	}
	return labels, nil
}

func findMilestone(ctx context.Context, forge Vocabulary, repo, title string) (Named[Milestone], error) {
	if title == "" {
		return Named[Milestone]{}, nil
	}
	milestones, err := forge.Milestones(ctx, repo)
	if err != nil {
		return Named[Milestone]{}, err
	}
	return lookUp("milestone", title, milestones, func(m Milestone) string { return m.Title })
}
