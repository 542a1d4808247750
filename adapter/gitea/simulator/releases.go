package simulator

import (
	"cmp"
	"io"
	"net/http"
	"time"
)

type release struct {
	ID         int64     `json:"id"`
	Tag        string    `json:"tag_name"`
	Target     string    `json:"target_commitish"`
	Title      string    `json:"name"`
	Body       string    `json:"body"`
	Draft      bool      `json:"draft"`
	Prerelease bool      `json:"prerelease"`
	Author     user      `json:"author"`
	CreatedAt  time.Time `json:"created_at"`
	URL        string    `json:"html_url"`
	Assets     []asset   `json:"assets"`
}

type asset struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	URL  string `json:"browser_download_url"`
}

func (f *Forge) releaseRoutes() {
	newest := func(match func(*call, *release) bool) func(*call) *release {
		return func(c *call) *release {
			return find(reversed(c.repo.releases), func(r *release) bool { return match(c, r) })
		}
	}
	theRelease := newest(func(c *call, r *release) bool { return r.ID == c.number("id") })
	f.route("GET ~/releases", otherScope, func(c *call) { replyPage(c, reversed(c.repo.releases)) })
	f.route("GET ~/releases/latest", otherScope, on(newest(func(_ *call, r *release) bool { return !r.Draft && !r.Prerelease }), show))
	f.route("GET ~/releases/tags/{tag}", otherScope, on(newest(func(c *call, r *release) bool { return r.Tag == c.r.PathValue("tag") }), show))
	f.route("POST ~/releases", otherScope, (*call).createRelease)
	f.route("PATCH ~/releases/{id}", otherScope, on(theRelease, func(c *call, r *release) {
		if c.decode(r) {
			c.tag(r)
			show(c, r)
		}
	}))
	f.route("POST ~/releases/{id}/assets", otherScope, on(theRelease, func(c *call, r *release) {
		size, _ := io.Copy(io.Discard, c.r.Body)
		r.Assets = append(r.Assets, asset{c.query("name"), size, c.link("/releases/download/%s/%s", r.Tag, c.query("name"))})
		c.reply(http.StatusCreated, r.Assets[len(r.Assets)-1])
	}))
	f.route("GET ~/tags/{tag...}", otherScope, on(func(c *call) *commit { return c.repo.tags[c.r.PathValue("tag")] }, func(c *call, m *commit) {
		c.reply(http.StatusOK, map[string]map[string]string{"commit": {"sha": m.sha}})
	}))
}

func (c *call) createRelease() {
	switch r := (&release{ID: c.newID(), Author: c.user, CreatedAt: now()}); {
	case !c.decode(r):
	case find(c.repo.releases, func(old *release) bool { return old.Tag == r.Tag }) != nil:
		c.fail(http.StatusConflict, "Release is has no Tag")
	default:
		r.URL = c.link("/releases/tag/%s", r.Tag)
		c.repo.releases = append(c.repo.releases, r)
		c.tag(r)
		c.reply(http.StatusCreated, r)
	}
}

// tag gives a published release its tag, unless that exists.
func (c *call) tag(r *release) {
	if !r.Draft {
		c.repo.tags[r.Tag] = cmp.Or(c.repo.tags[r.Tag], c.repo.resolve(cmp.Or(r.Target, defaultBranch)))
	}
}
