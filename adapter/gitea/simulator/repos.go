package simulator

import (
	"net/http"
	"strings"
)

type repository struct {
	owner, name   string
	collaborators []user
	issues        []*issue // issue n is at n-1
	labels        []*label
	milestones    []*milestone
}

func (r *repository) fullName() string { return r.owner + "/" + r.name }

func (f *Forge) repoRoutes() {
	f.route("POST /orgs/{owner}/repos", otherScope, (*call).createRepo)
	f.route("PATCH ~", otherScope, (*call).renameRepo)
	f.route("GET ~/assignees", otherScope, func(c *call) { c.reply(http.StatusOK, c.repo.collaborators) })
	f.route("PUT ~/collaborators/{user}", otherScope, func(c *call) {
		c.repo.collaborators = append(c.repo.collaborators, user{c.r.PathValue("user")})
		c.w.WriteHeader(http.StatusNoContent)
	})
	f.route("POST ~/branches", otherScope, func(c *call) { c.reply(http.StatusCreated, struct{}{}) })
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
		repo := &repository{owner: c.r.PathValue("owner"), name: in.Name}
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
