package simulator

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

type comment struct {
	ID        int64     `json:"id"`
	User      user      `json:"user"`
	Body      string    `json:"body"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	URL       string    `json:"html_url"`

	issue *issue
}

func (f *Forge) commentRoutes() {
	f.route("POST ~/issues/{number}/comments", issueScope, on(theIssue, (*call).addComment))
	// To a ServeMux, issues/{number}/comments and issues/comments/{id} would overlap.
	f.route("GET ~/issues/{number}/{id}", issueScope, func(c *call) {
		switch i := theIssue(c); {
		case c.r.PathValue("id") != "comments":
			on(theComment, show)(c)
		case i == nil:
			c.fail(http.StatusInternalServerError, "")
		default:
			c.reply(http.StatusOK, i.thread)
		}
	})
	f.route("PATCH ~/issues/comments/{id}", issueScope, on(theComment, func(c *call, m *comment) {
		if m.UpdatedAt = now(); c.decode(m) {
			show(c, m)
		}
	}))
	f.route("DELETE ~/issues/comments/{id}", issueScope, on(theComment, func(c *call, m *comment) {
		m.issue.thread = slices.DeleteFunc(m.issue.thread, func(other *comment) bool { return other == m })
		m.issue.Comments--
		c.done()
	}))
}

func theComment(c *call) *comment {
	for _, i := range c.repo.issues {
		if m := find(i.thread, func(m *comment) bool { return m.ID == c.number("id") }); m != nil {
			return m
		}
	}
	return nil
}

func (c *call) newComment(i *issue, body string) *comment {
	id := c.newID()
	return &comment{ID: id, User: c.user, Body: body, CreatedAt: now(), UpdatedAt: now(), URL: fmt.Sprintf("%s#issuecomment-%d", i.URL, id), issue: i}
}

func (c *call) addComment(i *issue) {
	if added := c.newComment(i, ""); c.decode(added) {
		i.thread = append(i.thread, added)
		i.Comments, i.UpdatedAt = len(i.thread), added.CreatedAt
		c.reply(http.StatusCreated, added)
	}
}
