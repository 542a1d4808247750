package git

import (
	"context"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
)

// ListInput selects issues.
type ListInput struct {
	Repo
	State     State     `json:"state" role:"argument" default:"open" validate:"oneof=open closed all" help:"Only issues in this state"`
	Labels    []string  `json:"labels" flag:"label" role:"argument" validate:"max=50" help:"Only issues with every one of these labels"`
	Milestone string    `json:"milestone" role:"argument" help:"Only issues in the milestone with this title"`
	Assignee  string    `json:"assignee" role:"argument" help:"Only issues assigned to this user, or @me"`
	Author    string    `json:"author" role:"argument" help:"Only issues opened by this user, or @me"`
	Search    string    `json:"search" role:"argument" help:"Only issues with these words in their title, body or comments"`
	Since     time.Time `json:"since" role:"argument" help:"Only issues updated since a date (2027-01-31, UTC) or within an age (24h, 7d)"`
	capability.Page
}

// IssueList lists issues.
var IssueList = capability.Define(capability.Spec{
	ID: "git.issue.list", Summary: "List issues, newest first",
	Description: "Pull requests are never listed. An unknown label, milestone or user is an error, not an empty filter.",
	Examples: []string{
		"mosaic git issue list --repo acme/widgets",
		"mosaic git issue list --label bug --assignee @me --since 7d --format json",
	},
	Effect: capability.Read, Credential: capability.SeatCredential, Scopes: []string{"read:issue"},
}, func(ctx context.Context, forge Forge, in ListInput) (capability.List[Issue], error) {
	repo := in.FullName
	q := IssueQuery{State: in.State, Search: in.Search, Since: in.Since, Limit: in.Max()}
	err := capability.Together(
		func() (err error) { q.Labels, err = filterLabels(ctx, forge, repo, in.Labels); return err },
		func() (err error) { q.Milestone, err = findMilestone(ctx, forge, repo, in.Milestone); return err },
		func() (err error) { q.Author, err = login(ctx, forge, in.Author); return err },
		func() (err error) { q.Assignee, err = login(ctx, forge, in.Assignee); return err },
	)
	if err != nil {
		return capability.List[Issue]{}, err
	}
	return forge.Issues(ctx, repo, q)
})

// login reads a user as people write one: alice, @alice or @me.
func login(ctx context.Context, forge Commenter, user string) (string, error) {
	if user == "@me" {
		return forge.Viewer(ctx)
	}
	if len(user) > 1 {
		user = strings.TrimPrefix(user, "@")
	}
	return user, nil
}

// ViewInput names an issue.
type ViewInput struct {
	Repo
	Number   int  `json:"number" role:"target,positional" validate:"min=1" help:"Issue number"`
	Comments bool `json:"comments" role:"argument" help:"Include every comment"`
}

// IssueView reads one issue.
var IssueView = capability.Define(capability.Spec{
	ID: "git.issue.view", Summary: "Show an issue",
	Examples: []string{"mosaic git issue view 42", "mosaic git issue view 42 --comments --format json"},
	Effect:   capability.Read, Credential: capability.SeatCredential, Scopes: []string{"read:issue"},
}, func(ctx context.Context, forge Forge, in ViewInput) (issue IssueDetail, err error) {
	if !in.Comments {
		return forge.Issue(ctx, in.FullName, in.Number)
	}
	var comments []Comment
	err = capability.Together(
		func() (err error) { issue, err = forge.Issue(ctx, in.FullName, in.Number); return err },
		func() (err error) { comments, err = forge.Comments(ctx, in.FullName, in.Number); return err },
	)
	issue.Comments = append([]Comment{}, comments...)
	return issue, err
})
