package simulator

import (
	"net/http"
	"slices"
	"time"
)

type review struct {
	ID          int64     `json:"id"`
	User        user      `json:"user"`
	State       string    `json:"state"`
	Body        string    `json:"body"`
	Commit      string    `json:"commit_id"`
	Official    bool      `json:"official"`
	Comments    int       `json:"comments_count"`
	SubmittedAt time.Time `json:"submitted_at"`
	URL         string    `json:"html_url"`

	lines []lineComment
}

type lineComment struct {
	*comment
	Path    string `json:"path"`
	NewLine int    `json:"position"`
	OldLine int    `json:"original_position"`
}

type reviewFields struct {
	Event    string `json:"event"`
	Commit   string `json:"commit_id"`
	Body     string `json:"body"`
	Comments []struct {
		Path    string `json:"path"`
		Body    string `json:"body"`
		NewLine int    `json:"new_position"`
		OldLine int    `json:"old_position"`
	} `json:"comments"`
}

const draft = "PENDING"

func (f *Forge) reviewRoutes() {
	f.route("GET ~/pulls/{number}/reviews", otherScope, on(thePull, func(c *call, p *pull) {
		c.reply(http.StatusOK, filter(p.reviews, func(r *review) bool { return r.State != draft || r.User == c.user }))
	}))
	f.route("GET ~/pulls/{number}/reviews/{id}/comments", otherScope, on(thePull, func(c *call, p *pull) {
		on(func(c *call) *review { return find(p.reviews, func(r *review) bool { return r.ID == c.number("id") }) },
			func(c *call, r *review) { c.reply(http.StatusOK, r.lines) })(c)
	}))
	f.route("POST ~/pulls/{number}/reviews", otherScope, on(thePull, (*call).addReview))
	f.route("POST ~/pulls/{number}/requested_reviewers", otherScope, on(thePull, (*call).requestReview))
}

// requestReview takes the weight off whatever the reviewers have said so far.
func (c *call) requestReview(p *pull) {
	var in struct {
		Reviewers []string `json:"reviewers"`
	}
	if !c.decode(&in) {
		return
	}
	for _, r := range p.reviews {
		r.Official = r.Official && !slices.Contains(in.Reviewers, r.User.Login)
	}
	c.reply(http.StatusCreated, []review{})
}

// addReview accepts any line, takes a word that it does not know for a draft, and
// publishes the user's draft along with the next review.
func (c *call) addReview(p *pull) {
	var in reviewFields
	if !c.decode(&in) {
		return
	}
	judges := in.Event == "APPROVED" || in.Event == "REQUEST_CHANGES"
	if judges && (p.User == c.user || p.State != "open") {
		c.fail(http.StatusUnprocessableEntity, "this pull request cannot be judged by this user")
		return
	}
	r := find(p.reviews, func(r *review) bool { return r.State == draft && r.User == c.user })
	if r == nil {
		r = &review{ID: c.newID(), User: c.user, State: draft, URL: p.URL}
		p.reviews = append(p.reviews, r)
	}
	for _, line := range in.Comments {
		r.lines = append(r.lines, lineComment{c.newComment(p.issue, line.Body), line.Path, line.NewLine, line.OldLine})
	}
	if slices.Contains([]string{"APPROVED", "REQUEST_CHANGES", "COMMENT"}, in.Event) {
		r.State = in.Event
	}
	r.Body, r.Commit, r.Official, r.Comments, r.SubmittedAt = in.Body, in.Commit, judges && c.canWrite(), len(r.lines), now()
	show(c, r)
}
