package simulator

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

type issue struct {
	ID          int64      `json:"id"`
	Number      int        `json:"number"`
	Title       string     `json:"title"`
	Body        string     `json:"body"`
	State       string     `json:"state"`
	User        user       `json:"user"`
	Labels      []*label   `json:"labels"`
	Assignees   []user     `json:"assignees"`
	Milestone   *milestone `json:"milestone"`
	Comments    int        `json:"comments"`
	CreatedAt   time.Time  `json:"created_at"`
	UpdatedAt   time.Time  `json:"updated_at"`
	URL         string     `json:"html_url"`
	PullRequest *pullMeta  `json:"pull_request"`

	thread []*comment
}

func (f *Forge) issueRoutes() {
	f.route("GET ~/issues", issueScope, (*call).listIssues)
	f.route("POST ~/issues", issueScope, func(c *call) {
		if in := (issueFields{}); c.decode(&in) {
			c.reply(http.StatusCreated, c.createIssue(in))
		}
	})
	f.route("GET ~/issues/{number}", issueScope, on(theIssue, show))
	f.route("PATCH ~/issues/{number}", issueScope, on(theIssue, func(c *call, i *issue) {
		if in := (issueFields{}); c.decode(&in) && c.editIssue(i, in) {
			c.reply(http.StatusCreated, i)
		}
	}))
}

func theIssue(c *call) *issue {
	return find(c.repo.issues, func(i *issue) bool { return int64(i.Number) == c.number("number") })
}

type issueFields struct {
	Title     string    `json:"title"`
	Body      *string   `json:"body"`
	State     string    `json:"state"`
	Labels    []int64   `json:"labels"`
	Milestone *int64    `json:"milestone"`
	Assignees *[]string `json:"assignees"`
	Closed    bool      `json:"closed"`
	Head      string    `json:"head"`
	Base      string    `json:"base"`
}

// createIssue silently drops what a user who may only read cannot set.
func (c *call) createIssue(in issueFields) *issue {
	i := &issue{ID: c.newID(), Number: len(c.repo.issues) + 1, State: "open", User: c.user, CreatedAt: now()}
	if !c.canWrite() {
		in.Labels, in.Milestone, in.Assignees = nil, nil, nil
	}
	if in.Closed {
		in.State = "closed"
	}
	i.URL = c.link("/issues/%d", i.Number)
	c.editIssue(i, in)
	c.attach(i, in.Labels)
	c.repo.issues = append(c.repo.issues, i)
	return i
}

// editIssue keeps the title even when it then fails over an assignee.
func (c *call) editIssue(i *issue, in issueFields) bool {
	i.Title, i.State, i.UpdatedAt = cmp.Or(strings.TrimSpace(in.Title), i.Title), cmp.Or(in.State, i.State), now()
	if in.Body != nil {
		i.Body = *in.Body
	}
	if in.Milestone != nil {
		i.Milestone = find(c.repo.milestones, func(m *milestone) bool { return m.ID == *in.Milestone })
	}
	if in.Assignees == nil {
		return true
	}
	if slices.ContainsFunc(*in.Assignees, func(login string) bool { return !c.knows(login) }) {
		c.fail(http.StatusInternalServerError, "")
		return false
	}
	i.Assignees = nil
	for _, login := range *in.Assignees {
		i.Assignees = append(i.Assignees, user{strings.ToLower(login)})
	}
	return true
}

func (c *call) listIssues() {
	for _, login := range []string{c.query("created_by"), c.query("assigned_by")} {
		if login != "" && !c.knows(login) {
			c.notFound()
			return
		}
	}
	replyPage(c, reversed(filter(c.repo.issues, c.issueFilter())))
}

// issueFilter is as lax as Gitea's: names that the repository itself lacks are dropped.
func (c *call) issueFilter() func(*issue) bool {
	named := func(parameter, name string) bool {
		return slices.Contains(strings.Split(c.query(parameter), ","), name)
	}
	labels := filter(c.repo.labels, func(l *label) bool { return named("labels", l.Name) })
	milestones := filter(c.repo.milestones, func(m *milestone) bool { return named("milestones", m.Title) })
	since, _ := time.Parse(time.RFC3339, c.query("since"))
	state, kind, words := cmp.Or(c.query("state"), "open"), c.query("type"), strings.ToLower(c.query("q"))
	author, assignee := c.query("created_by"), c.query("assigned_by")
	return func(i *issue) bool {
		return (state == "all" || state == i.State) && (kind != "issues" || i.PullRequest == nil) &&
			!slices.ContainsFunc(labels, func(l *label) bool { return !slices.Contains(i.Labels, l) }) &&
			(len(milestones) == 0 || slices.Contains(milestones, i.Milestone)) &&
			(author == "" || strings.EqualFold(author, i.User.Login)) &&
			(assignee == "" || slices.ContainsFunc(i.Assignees, func(u user) bool { return strings.EqualFold(u.Login, assignee) })) &&
			(words == "" || strings.Contains(strings.ToLower(i.Title+" "+i.Body), words)) && !i.UpdatedAt.Before(since)
	}
}

// pullMeta is what an issue's routes say of a pull request.
type pullMeta struct {
	Merged bool `json:"merged"`
}
