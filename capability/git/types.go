package git

import (
	"slices"
	"strings"
	"time"
)

// State says whether something is open or closed.
type State string

// The states. Only a pull request can be Merged, and AnyState is for filters.
const (
	Open     State = "open"
	Closed   State = "closed"
	Merged   State = "merged"
	AnyState State = "all"
)

// Issue is an issue without its text.
type Issue struct {
	Number       int       `json:"number" view:"column"`
	Title        string    `json:"title" view:"flex"`
	State        State     `json:"state" view:"column"`
	Author       string    `json:"author" view:"column"`
	Labels       []string  `json:"labels" view:"flex"`
	Assignees    []string  `json:"assignees"`
	Milestone    *string   `json:"milestone"`
	CommentCount int       `json:"commentCount"`
	CreatedAt    time.Time `json:"createdAt"`
	UpdatedAt    time.Time `json:"updatedAt" view:"column"`
	URL          string    `json:"url"`
}

// IssueDetail is an issue with its text.
type IssueDetail struct {
	Issue
	Body string `json:"body" view:"block"`
	// Comments is nil unless they were asked for.
	Comments []Comment `json:"comments,omitzero" view:"block"`
}

// Comment is a comment on an issue or a pull request.
type Comment struct {
	ID        int64     `json:"id" view:"column"`
	Author    string    `json:"author" view:"column"`
	CreatedAt time.Time `json:"createdAt" view:"column"`
	UpdatedAt time.Time `json:"updatedAt" view:"-"`
	URL       string    `json:"url" view:"-"`
	Body      string    `json:"body" view:"block"`
}

// Posted is the receipt for a new comment.
type Posted struct {
	ID  int64  `json:"id"`
	URL string `json:"url"`
	// BodyDigest is the digest of the text as the forge stored it.
	BodyDigest string `json:"bodyDigest"`
}

// Label is a label that a repository's issues can carry.
type Label struct {
	ID   int64  `json:"id" view:"column"`
	Name string `json:"name" view:"column"`
	// Color is six hexadecimal digits in lower case.
	Color string `json:"color" view:"column"`
	// Inherited says that the repository's owner defines it.
	Inherited   bool   `json:"inherited" view:"column"`
	Description string `json:"description" view:"flex"`
}

// LabelSet holds the labels of a repository and of its owner.
type LabelSet struct {
	Labels []Label
	// Partial says that the token may not list the owner's labels.
	Partial bool
}

// Milestone is a milestone of a repository.
type Milestone struct {
	ID    int64  `json:"id" view:"column"`
	Title string `json:"title" view:"flex"`
	State State  `json:"state" view:"column"`
	// Due is a day, such as 2027-01-31.
	Due          *string `json:"due" view:"column"`
	OpenIssues   int     `json:"openIssues" view:"column"`
	ClosedIssues int     `json:"closedIssues" view:"column"`
	Description  string  `json:"description"`
}

// Named is a name that a caller gave, resolved to its exact spelling and to whatever
// bears it: forges allow duplicates. Matches is empty if the token cannot list them.
type Named[T any] struct {
	Name    string
	Matches []T
}

// IssueQuery selects issues. Every condition must hold.
type IssueQuery struct {
	State            State
	Labels           []Named[Label]
	Milestone        Named[Milestone]
	Author, Assignee string
	Search           string
	// Since is the earliest time of the last update.
	Since time.Time
	// Limit is the most issues to return.
	Limit int
}

// Matches reports whether issue meets every condition but Search. Forges drop filters
// that they do not understand, so adapters check each row.
func (q IssueQuery) Matches(issue Issue) bool {
	lacks := func(label Named[Label]) bool {
		return !slices.ContainsFunc(issue.Labels, func(name string) bool {
			return name == label.Name || len(label.Matches) == 0 && strings.EqualFold(name, label.Name)
		})
	}
	isAssignee := func(login string) bool { return strings.EqualFold(login, q.Assignee) }
	return (q.State == AnyState || q.State == issue.State) &&
		!slices.ContainsFunc(q.Labels, lacks) &&
		(q.Milestone.Name == "" || issue.Milestone != nil && *issue.Milestone == q.Milestone.Name) &&
		(q.Author == "" || strings.EqualFold(q.Author, issue.Author)) &&
		(q.Assignee == "" || slices.ContainsFunc(issue.Assignees, isAssignee)) &&
		!issue.UpdatedAt.Before(q.Since.Truncate(time.Second))
}
