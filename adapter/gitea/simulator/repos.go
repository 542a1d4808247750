package simulator

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

type repository struct {
	owner, name   string
	collaborators []user   // those who may write
	issues        []*issue // issue n is at n-1
	labels        []*label
	milestones    []*milestone
	pulls         []*pull
	commits       []*commit
	branches      []*branch
	tags          map[string]*commit
	releases      []*release
	runs          []*run
	tasks         []*job // in the order in which runners took them
}

func (r *repository) fullName() string { return r.owner + "/" + r.name }

func (f *Forge) repoRoutes() {
	f.route("POST /orgs/{owner}/repos", otherScope, (*call).createRepo)
	f.route("PATCH ~", otherScope, (*call).renameRepo)
	f.route("GET ~/assignees", otherScope, func(c *call) { c.reply(http.StatusOK, c.repo.collaborators) })
	f.route("PUT ~/collaborators/{user}", otherScope, func(c *call) {
		if in := (map[string]string{}); c.decode(&in) {
			who := user{c.r.PathValue("user")}
			if c.repo.collaborators = filter(c.repo.collaborators, func(u user) bool { return u != who }); in["permission"] != "read" {
				c.repo.collaborators = append(c.repo.collaborators, who)
			}
			c.done()
		}
	})
	f.route("GET ~", otherScope, func(c *call) { c.reply(http.StatusOK, c.describe(c.repo)) })
	f.route("GET /user/repos", otherScope, (*call).listRepos)
	f.route("GET /users/{owner}/repos", otherScope, (*call).listRepos)
}

func (c *call) canWrite() bool { return c.owner || slices.Contains(c.repo.collaborators, c.user) }

type repoView struct {
	FullName      string          `json:"full_name"`
	DefaultBranch string          `json:"default_branch"`
	MergeStyle    string          `json:"default_merge_style"`
	Private       bool            `json:"private"`
	Permissions   map[string]bool `json:"permissions"`
}

func (c *call) describe(r *repository) repoView {
	return repoView{r.fullName(), defaultBranch, "merge", true, map[string]bool{"admin": c.owner, "push": slices.Contains(r.collaborators, c.user)}}
}

func (c *call) listRepos() {
	var views []repoView
	for _, name := range slices.Sorted(maps.Keys(c.repos)) {
		if owner := c.r.PathValue("owner"); owner == "" || strings.EqualFold(owner, c.repos[name].owner) {
			views = append(views, c.describe(c.repos[name]))
		}
	}
	if len(views) == 0 && c.r.PathValue("owner") != "" {
		c.notFound()
		return
	}
	replyPage(c, views)
}

// findRepo sets c.repo, or answers as Gitea does for a moved or missing repository.
func (c *call) findRepo() bool {
	asked := c.r.PathValue("owner") + "/" + c.r.PathValue("repo")
	if c.repo = c.repos[strings.ToLower(asked)]; c.repo != nil {
		return true
	}
	if moved := c.moved[strings.ToLower(asked)]; moved != nil {
		c.w.Header().Set("Location", strings.Replace(c.r.URL.RequestURI(), asked, moved.fullName(), 1))
		c.w.WriteHeader(http.StatusMovedPermanently)
	} else {
		c.notFound()
	}
	return false
}

type repoName struct {
	Name string `json:"name"`
}

func (c *call) createRepo() {
	var in repoName
	if c.decode(&in) {
		repo := &repository{owner: c.r.PathValue("owner"), name: in.Name, tags: map[string]*commit{}}
		repo.branches = []*branch{{name: defaultBranch, tip: repo.commit("Initial commit", map[string]string{"README.md": "# " + in.Name + "\n"})}}
		c.repos[strings.ToLower(repo.fullName())] = repo
		c.reply(http.StatusCreated, in)
	}
}

func (c *call) renameRepo() {
	var in repoName
	if c.decode(&in) {
		former := strings.ToLower(c.repo.fullName())
		delete(c.repos, former)
		c.repo.name = in.Name
		c.moved[former], c.repos[strings.ToLower(c.repo.fullName())] = c.repo, c.repo
		c.reply(http.StatusOK, in)
	}
}
