// Package simulator is an in-memory stand-in for the part of Gitea's API that mosaic
// uses, quirks included. The forge contract suite holds it to the real server.
package simulator

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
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
}

// Account is what a token stands for.
type Account struct {
	Login string
	// IssuesOnly limits the token as the scope write:issue does.
	IssuesOnly bool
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
	f.labelRoutes()
	return f
}

func (f *Forge) ServeHTTP(w http.ResponseWriter, r *http.Request) { f.mux.ServeHTTP(w, r) }

type user struct {
	Login string `json:"login"`
}

// call is one authenticated request. The forge is locked while it is handled.
type call struct {
	*Forge
	w    http.ResponseWriter
	r    *http.Request
	user user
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
		switch c := (&call{Forge: f, w: w, r: r, user: user{account.Login}}); {
		case !known:
			c.fail(http.StatusUnauthorized, "invalid username, password or token")
		case account.IssuesOnly && s == otherScope:
			c.fail(http.StatusForbidden, "token does not have at least one of required scope(s)")
		case r.PathValue("repo") == "" || c.findRepo():
			handle(c)
		}
	})
}

func (c *call) reply(status int, body any) {
	c.w.Header().Set("Content-Type", "application/json")
	c.w.WriteHeader(status)
	_ = json.MarshalWrite(c.w, body) // the client may have left
}

func (c *call) fail(status int, message string) {
	c.reply(status, map[string]string{"message": message})
}

func (c *call) notFound() { c.fail(http.StatusNotFound, "not found") }

// decode reads the request's body, or refuses it.
func (c *call) decode(into any) bool {
	err := json.UnmarshalRead(c.r.Body, into)
	if err != nil {
		c.fail(http.StatusUnprocessableEntity, "malformed body")
	}
	return err == nil
}

func (c *call) query(name string) string { return c.r.URL.Query().Get(name) }

func (c *call) newID() int64 { c.lastID++; return c.lastID }

func (c *call) knows(login string) bool {
	for _, account := range c.accounts {
		if strings.EqualFold(account.Login, login) {
			return true
		}
	}
	return false
}

// now has Gitea's resolution of whole seconds.
func now() time.Time { return time.Now().Truncate(time.Second) }

// replyPage answers with the requested page of rows, and their total.
func replyPage[T any](c *call, rows []T) {
	page, _ := strconv.Atoi(c.query("page"))
	limit, _ := strconv.Atoi(c.query("limit"))
	size := min(cmp.Or(max(limit, 0), 30), c.pageCap)
	from := min(max(page-1, 0)*size, len(rows))
	c.w.Header().Set("X-Total-Count", strconv.Itoa(len(rows)))
	c.reply(http.StatusOK, rows[from:min(from+size, len(rows))])
}

func filter[T any](rows []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(rows), func(row T) bool { return !keep(row) })
}
