package simulator

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

type label struct {
	ID          int64  `json:"id"`
	Name        string `json:"name"`
	Color       string `json:"color"`
	Description string `json:"description"`
}

type milestone struct {
	ID          int64      `json:"id"`
	Title       string     `json:"title"`
	Description string     `json:"description"`
	State       string     `json:"state"`
	Due         *time.Time `json:"due_on"`
}

func (f *Forge) labelRoutes() {
	f.route("GET ~/labels", issueScope, func(c *call) { replyPage(c, c.repo.labels) })
	f.route("POST ~/labels", issueScope, func(c *call) { c.repo.labels = c.addLabel(c.repo.labels) })
	f.route("PATCH ~/labels/{id}", issueScope, on(theLabel, func(c *call, l *label) { c.storeLabel(l, http.StatusOK) }))
	f.route("DELETE ~/labels/{id}", issueScope, func(c *call) {
		for _, i := range c.repo.issues {
			i.Labels = c.without(i.Labels)
		}
		c.repo.labels = c.without(c.repo.labels)
		c.done()
	})
	f.route("GET /orgs/{owner}/labels", otherScope, func(c *call) { replyPage(c, c.orgLabels[c.r.PathValue("owner")]) })
	f.route("POST /orgs/{owner}/labels", otherScope, func(c *call) {
		c.orgLabels[c.r.PathValue("owner")] = c.addLabel(c.orgLabels[c.r.PathValue("owner")])
	})
	f.route("POST ~/issues/{number}/labels", issueScope, on(theIssue, func(c *call, i *issue) {
		if in := (issueFields{}); c.decode(&in) {
			c.attach(i, in.Labels)
			c.reply(http.StatusOK, i.Labels)
		}
	}))
	f.route("DELETE ~/issues/{number}/labels/{id}", issueScope, on(theIssue, func(c *call, i *issue) { i.Labels = c.without(i.Labels); c.done() }))
	f.milestoneRoutes()
}

func (f *Forge) milestoneRoutes() {
	f.route("GET ~/milestones", issueScope, func(c *call) { replyPage(c, c.repo.milestones) })
	f.route("POST ~/milestones", issueScope, func(c *call) {
		if m := (&milestone{ID: c.newID(), State: "open"}); c.decode(m) {
			c.repo.milestones = append(c.repo.milestones, m)
			c.reply(http.StatusCreated, m)
		}
	})
	f.route("PATCH ~/milestones/{id}", issueScope, on(theMilestone, func(c *call, m *milestone) {
		if c.decode(m) {
			show(c, m)
		}
	}))
}

func theLabel(c *call) *label {
	return find(c.repo.labels, func(l *label) bool { return l.ID == c.number("id") })
}

func theMilestone(c *call) *milestone {
	return find(c.repo.milestones, func(m *milestone) bool { return m.ID == c.number("id") })
}

// without leaves out the label that the path names.
func (c *call) without(labels []*label) []*label {
	return filter(labels, func(l *label) bool { return l.ID != c.number("id") })
}

// attach ignores the ids that it does not know.
func (c *call) attach(i *issue, ids []int64) {
	i.Labels = filter(slices.Concat(c.repo.labels, c.orgLabels[c.repo.owner]), func(l *label) bool {
		return slices.Contains(ids, l.ID) || slices.Contains(i.Labels, l)
	})
}

func (c *call) storeLabel(l *label, status int) bool {
	ok := c.decode(l)
	if l.Color = strings.TrimPrefix(l.Color, "#"); ok {
		c.reply(status, l)
	}
	return ok
}

func (c *call) addLabel(labels []*label) []*label {
	if l := (&label{ID: c.newID()}); c.storeLabel(l, http.StatusCreated) {
		labels = append(labels, l)
	}
	return labels
}
