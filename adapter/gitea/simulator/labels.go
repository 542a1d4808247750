package simulator

import "net/http"

type label struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

type milestone struct {
	ID    int64  `json:"id"`
	Title string `json:"title"`
}

func (f *Forge) labelRoutes() {
	f.route("GET ~/labels", issueScope, func(c *call) { replyPage(c, c.repo.labels) })
	f.route("POST ~/labels", issueScope, func(c *call) { c.repo.labels = c.addLabel(c.repo.labels) })
	f.route("GET /orgs/{owner}/labels", otherScope, func(c *call) { replyPage(c, c.orgLabels[c.r.PathValue("owner")]) })
	f.route("POST /orgs/{owner}/labels", otherScope, func(c *call) {
		c.orgLabels[c.r.PathValue("owner")] = c.addLabel(c.orgLabels[c.r.PathValue("owner")])
	})
	f.route("GET ~/milestones", issueScope, func(c *call) { replyPage(c, c.repo.milestones) })
	f.route("POST ~/milestones", issueScope, func(c *call) {
		if m := (&milestone{ID: c.newID()}); c.decode(m) {
			c.repo.milestones = append(c.repo.milestones, m)
			c.reply(http.StatusCreated, m)
		}
	})
}

func (c *call) addLabel(labels []*label) []*label {
	if l := (&label{ID: c.newID()}); c.decode(l) {
		labels = append(labels, l)
		c.reply(http.StatusCreated, l)
	}
	return labels
}
