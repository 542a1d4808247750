package simulator

import (
	"cmp"
	"io"
	"net/http"
	"strings"
)

type pull struct {
	*issue
	head, base *branch
	// fork and result are set once it is merged.
	fork, result *commit
	mergedBy     *user
	reviews      []*review
}

type pullView struct {
	*issue
	Draft       bool   `json:"draft"`
	Mergeable   bool   `json:"mergeable"`
	Merged      bool   `json:"merged"`
	MergeCommit string `json:"merge_commit_sha,omitzero"`
	MergedBy    *user  `json:"merged_by"`
	MergeBase   string `json:"merge_base"`
	Head        end    `json:"head"`
	Base        end    `json:"base"`
}

type end struct {
	Label string   `json:"label"`
	SHA   string   `json:"sha"`
	Repo  repoView `json:"repo"`
}

func (f *Forge) pullRoutes() {
	f.route("GET ~/pulls", otherScope, (*call).listPulls)
	f.route("POST ~/pulls", otherScope, (*call).createPull)
	f.route("GET ~/pulls/{number}", otherScope, on(thePull, (*call).showPull))
	f.route("PATCH ~/pulls/{number}", otherScope, on(thePull, (*call).editPull))
	f.route("GET ~/pulls/{number}/files", otherScope, on(thePull, func(c *call, p *pull) { replyPage(c, c.changes(p)) }))
	f.route("GET ~/git/refs/pull/{number}/head", otherScope, on(thePull, func(c *call, p *pull) {
		c.reply(http.StatusOK, []map[string]map[string]string{{"object": {"sha": p.head.tip.sha}}})
	}))
	f.route("POST ~/pulls/{number}/merge", otherScope, on(thePull, (*call).merge))
	f.route("GET ~/pulls/{base}/{head...}", otherScope, on(func(c *call) *pull { // the oldest, even if it is closed
		return find(c.repo.pulls, func(p *pull) bool {
			return p.base.name == c.r.PathValue("base") && p.head.name == c.r.PathValue("head")
		})
	}, (*call).showPull))
}

func thePull(c *call) *pull {
	c.r.SetPathValue("number", strings.TrimSuffix(c.r.PathValue("number"), ".diff"))
	return find(c.repo.pulls, func(p *pull) bool { return int64(p.Number) == c.number("number") })
}

func (c *call) forkPoint(p *pull) *commit {
	return cmp.Or(p.fork, c.repo.mergeBase(p.base.tip, p.head.tip))
}

func (c *call) viewPull(p *pull) pullView {
	title := strings.ToUpper(p.Title)
	v := pullView{
		issue: p.issue, Draft: strings.HasPrefix(title, "WIP:") || strings.HasPrefix(title, "[WIP]"), MergedBy: p.mergedBy, MergeBase: c.forkPoint(p).sha,
		Head: end{p.head.name, p.head.tip.sha, c.describe(c.repo)}, Base: end{p.base.name, p.base.tip.sha, c.describe(c.repo)},
	}
	if v.Mergeable = !v.Draft && c.repo.merged(p.base.tip, p.head.tip) != nil; p.result != nil {
		v.Merged, v.MergeCommit = true, p.result.sha
	}
	return v
}

func (c *call) changes(p *pull) []changedFile {
	fork := c.forkPoint(p)
	return viewAll(p.head.tip.changed(fork), func(path string) changedFile { return compare(path, fork.files[path], p.head.tip.files[path]) })
}

func (c *call) showPull(p *pull) {
	if !strings.HasSuffix(c.r.URL.Path, ".diff") {
		c.reply(http.StatusOK, c.viewPull(p))
		return
	}
	for _, file := range c.changes(p) {
		_, _ = io.WriteString(c.w, file.diff)
	}
}

func (c *call) listPulls() {
	state, base, author := cmp.Or(c.query("state"), "open"), c.query("base_branch"), c.query("poster")
	if author != "" && !c.knows(author) {
		c.fail(http.StatusBadRequest, "user does not exist")
		return
	}
	replyPage(c, viewAll(reversed(filter(c.repo.pulls, func(p *pull) bool {
		return (state == "all" || state == p.State) && (base == "" || base == p.base.name) && (author == "" || strings.EqualFold(author, p.User.Login))
	})), c.viewPull))
}

func (c *call) createPull() {
	var in issueFields
	if !c.decode(&in) {
		return
	}
	switch p := (&pull{head: c.repo.branch(in.Head), base: c.repo.branch(in.Base)}); {
	case p.head == nil || p.base == nil:
		c.notFound()
	case find(c.repo.pulls, func(o *pull) bool { return o.State == "open" && o.head == p.head && o.base == p.base }) != nil:
		c.fail(http.StatusConflict, "pull request already exists for these targets")
	default:
		p.issue = c.createIssue(in)
		p.PullRequest, p.URL = &pullMeta{}, c.link("/pulls/%d", p.Number)
		c.repo.pulls = append(c.repo.pulls, p)
		c.reply(http.StatusCreated, c.viewPull(p))
	}
}

// editPull keeps the other fields even when it then fails over the base.
func (c *call) editPull(p *pull) {
	var in issueFields
	if !c.decode(&in) || !c.editIssue(p.issue, in) {
		return
	}
	if base := c.repo.branch(cmp.Or(in.Base, p.base.name)); base != nil {
		p.base = base
		c.reply(http.StatusCreated, c.viewPull(p))
	} else {
		c.notFound()
	}
}

// merge takes no notice of checks, as on a branch that is not protected.
func (c *call) merge(p *pull) {
	var in struct {
		Do   string `json:"Do"`
		Head string `json:"head_commit_id"`
	}
	switch {
	case !c.decode(&in):
	case p.State != "open" && p.result == nil:
		c.notFound()
	case p.result != nil || !c.viewPull(p).Mergeable:
		c.fail(http.StatusMethodNotAllowed, "Please try again later")
	case in.Head != "" && in.Head != p.head.tip.sha:
		c.fail(http.StatusConflict, "head out of date")
	default:
		parents := []*commit{p.base.tip}
		if in.Do == "merge" {
			parents = append(parents, p.head.tip)
		}
		p.PullRequest.Merged = true
		p.fork, p.result = c.forkPoint(p), c.repo.commit(p.Title, c.repo.merged(p.base.tip, p.head.tip), parents...)
		p.State, p.mergedBy, p.head = "closed", &c.user, new(*p.head) // later pushes no longer reach it
		c.advance(p.base, p.result)
	}
}
