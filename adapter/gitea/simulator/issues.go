package simulator

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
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
	PullRequest *struct{}  `json:"pull_request"`

	thread []*comment
}

type comment struct {
	ID        int64     `json:"id"`
	User      user      `json:"user"`
	Body      string    `json:"body"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	URL       string    `json:"html_url"`
}

func (f *Forge) issueRoutes() {
	f.route("GET ~/issues", issueScope, (*call).listIssues)
	f.route("POST ~/issues", issueScope, func(c *call) { c.createIssue(nil) })
	f.route("POST ~/pulls", otherScope, func(c *call) { c.createIssue(&struct{}{}) })
	f.route("GET ~/issues/{number}", issueScope, onIssue(func(c *call, i *issue) { c.reply(http.StatusOK, i) }))
	f.route("PATCH ~/issues/{number}", issueScope, onIssue((*call).editIssue))
	f.route("GET ~/issues/{number}/comments", issueScope, onIssue(func(c *call, i *issue) { c.reply(http.StatusOK, i.thread) }))
	f.route("POST ~/issues/{number}/comments", issueScope, onIssue((*call).addComment))
}

func onIssue(handle func(*call, *issue)) func(*call) {
	return func(c *call) {
		if n, _ := strconv.Atoi(c.r.PathValue("number")); n >= 1 && n <= len(c.repo.issues) {
			handle(c, c.repo.issues[n-1])
		} else {
			c.notFound()
		}
	}
}

func (c *call) createIssue(pullRequest *struct{}) {
	var in struct {
		Title     string   `json:"title"`
		Body      string   `json:"body"`
		Labels    []int64  `json:"labels"`
		Milestone int64    `json:"milestone"`
		Assignees []string `json:"assignees"`
		Closed    bool     `json:"closed"`
	}
	if !c.decode(&in) {
		return
	}
	i := &issue{
		ID: c.newID(), Number: len(c.repo.issues) + 1, Title: in.Title, Body: in.Body, State: "open", User: c.user,
		CreatedAt: now(), UpdatedAt: now(), PullRequest: pullRequest,
		Labels: filter(slices.Concat(c.repo.labels, c.orgLabels[c.repo.owner]), func(l *label) bool { return slices.Contains(in.Labels, l.ID) }),
	}
	i.URL = fmt.Sprintf("http://%s/%s/issues/%d", c.r.Host, c.repo.fullName(), i.Number)
	for _, login := range in.Assignees {
		i.Assignees = append(i.Assignees, user{login})
	}
	if at := slices.IndexFunc(c.repo.milestones, func(m *milestone) bool { return m.ID == in.Milestone }); at >= 0 {
		i.Milestone = c.repo.milestones[at]
	}
	if in.Closed {
		i.State = "closed"
	}
	c.repo.issues = append(c.repo.issues, i)
	c.reply(http.StatusCreated, i)
}

func (c *call) editIssue(i *issue) {
	var in struct {
		State string `json:"state"`
	}
	if c.decode(&in) {
		i.State, i.UpdatedAt = cmp.Or(in.State, i.State), now()
		c.reply(http.StatusCreated, i)
	}
}

func (c *call) addComment(i *issue) {
	added := &comment{ID: c.newID(), User: c.user, CreatedAt: now(), UpdatedAt: now()}
	if !c.decode(added) {
		return
	}
	added.URL = fmt.Sprintf("%s#issuecomment-%d", i.URL, added.ID)
	i.thread = append(i.thread, added)
	i.Comments, i.UpdatedAt = len(i.thread), added.CreatedAt
	c.reply(http.StatusCreated, added)
}

func (c *call) listIssues() {
	for _, login := range []string{c.query("created_by"), c.query("assigned_by")} {
		if login != "" && !c.knows(login) {
			c.notFound()
			return
		}
	}
	found := filter(c.repo.issues, c.issueFilter())
	slices.Reverse(found)
	replyPage(c, found)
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
