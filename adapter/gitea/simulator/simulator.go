// Package simulator is an in-memory stand-in for the part of Gitea's API that mosaic
// uses, quirks included. The forge contract suite holds it to the real server.
package simulator

import (
	"net/http"
	"strings"
	"sync"
)

// Forge is the simulated server. It is safe for concurrent use.
type Forge struct {
	mux     *http.ServeMux
	pageCap int

	mu        sync.Mutex
	lastID    int64
	accounts  map[string]Account // by token
	repos     map[string]*repository
	moved     map[string]*repository // by former name
	orgLabels map[string][]*label
	// lastRun is the id of the newest run, of whichever repository.
	lastRun int64
}

// Account is what a token stands for.
type Account struct {
	Login string
	// IssuesOnly limits the token as the scope write:issue does.
	IssuesOnly bool
	// Owner makes it an owner of every repository.
	Owner bool
}

// New returns an empty forge that knows the given tokens and serves at most pageCap
// rows a page.
func New(accounts map[string]Account, pageCap int) *Forge {
	f := &Forge{
		mux: http.NewServeMux(), pageCap: pageCap, accounts: accounts,
		repos: map[string]*repository{}, moved: map[string]*repository{}, orgLabels: map[string][]*label{},
	}
	f.route("GET /version", issueScope, func(c *call) { c.reply(http.StatusOK, map[string]string{"version": "simulated"}) })
	f.route("GET /user", otherScope, func(c *call) { c.reply(http.StatusOK, c.user) })
	f.repoRoutes()
	f.issueRoutes()
	f.commentRoutes()
	f.labelRoutes()
	f.gitRoutes()
	f.pullRoutes()
	f.reviewRoutes()
	f.statusRoutes()
	f.releaseRoutes()
	f.actionRoutes()
	f.runnerRoutes()
	return f
}

func (f *Forge) ServeHTTP(w http.ResponseWriter, r *http.Request) { f.mux.ServeHTTP(w, r) }

type user struct {
	Login string `json:"login"`
}

// call is one authenticated request. The forge is locked while it is handled.
type call struct {
	*Forge
	w     http.ResponseWriter
	r     *http.Request
	user  user
	owner bool
	// repo is set on the routes below /repos.
	repo *repository
}

// scope says whether a token for issues only may use a route.
type scope bool

const issueScope, otherScope scope = true, false

// route serves a pattern below /api/v1, in which ~ stands for a repository.
func (f *Forge) route(pattern string, s scope, handle func(*call)) {
	pattern = strings.NewReplacer(" /", " /api/v1/", " ~", " /api/v1/repos/{owner}/{repo}").Replace(pattern)
	f.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		account, known := f.accounts[token]
		switch c := (&call{Forge: f, w: w, r: r, user: user{account.Login}, owner: account.Owner}); {
		case !known:
			c.fail(http.StatusUnauthorized, "invalid username, password or token")
		case account.IssuesOnly && s == otherScope:
			c.fail(http.StatusForbidden, "token does not have at least one of required scope(s)")
		case r.PathValue("repo") == "" || c.findRepo():
			handle(c)
		}
	})
}
