package simulator

import "net/http"

type status struct {
	ID          int64  `json:"id"`
	State       string `json:"state,omitzero"`
	Status      string `json:"status"`
	Context     string `json:"context"`
	Description string `json:"description"`
	URL         string `json:"target_url"`
}

func (f *Forge) statusRoutes() {
	theCommit := func(c *call) *commit { return c.repo.resolve(c.r.PathValue("ref")) }
	f.route("GET ~/commits/{ref}/status", otherScope, on(theCommit, func(c *call, m *commit) {
		c.reply(http.StatusOK, struct {
			SHA      string    `json:"sha"`
			Statuses []*status `json:"statuses"`
		}{m.sha, pageOf(c, reversed(m.statuses))})
	}))
	f.route("POST ~/statuses/{ref}", otherScope, on(theCommit, func(c *call, m *commit) {
		if s := new(status); c.decode(s) {
			s.Status, s.State = s.State, ""
			c.report(m, s)
			c.reply(http.StatusCreated, s)
		}
	}))
}

// report replaces the commit's status with the same context.
func (f *Forge) report(m *commit, s *status) {
	f.lastID++
	s.ID = f.lastID
	m.statuses = append(filter(m.statuses, func(old *status) bool { return old.Context != s.Context }), s)
}
