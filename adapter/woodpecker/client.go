// Package woodpecker implements the CI ports on the REST API of Woodpecker 3.
package woodpecker

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// Client is one Woodpecker server, reached with one token. It is cheap to make.
type Client struct {
	http  *httpx.Client
	base  string
	token redact.Secret
	// ids holds the id of each repository that has been looked up.
	ids sync.Map
}

var (
	_ ci.Provider   = (*Client)(nil)
	_ ci.Controller = (*Client)(nil)
)

// New returns a client for the server at baseURL, which has no trailing slash.
func New(http *httpx.Client, baseURL string, token redact.Secret) *Client {
	return &Client{http: http, base: baseURL, token: token}
}

// Name implements ci.Provider.
func (*Client) Name() string { return "Woodpecker" }

// project is a repository as Woodpecker knows it.
type project struct {
	*Client
	id int64
}

type repository struct {
	ID       int64  `json:"id"`
	FullName string `json:"full_name"`
}

func (r repository) wellFormed() bool { return r.ID > 0 && r.FullName != "" }

func (c *Client) project(ctx context.Context, repo string) (project, error) {
	if id, ok := c.ids.Load(repo); ok {
		return project{c, id.(int64)}, nil
	}
	found, err := get[repository](ctx, c, "/repos/lookup/"+repo, "the repository "+repo)
	switch {
	case err != nil:
		return project{}, err
	case !strings.EqualFold(found.FullName, repo): // it answers to former names, which policy has not judged
		return project{}, envelope.Failed.New("repo.moved", "%s is now %s; use that name", repo, found.FullName).At("repo")
	}
	c.ids.Store(repo, found.ID)
	return project{c, found.ID}, nil
}

func (p project) path(format string, args ...any) string {
	return fmt.Sprintf("/repos/%d", p.id) + fmt.Sprintf(format, args...)
}

func (c *Client) request(method, path string) httpx.Request {
	return httpx.Request{Method: method, URL: c.base + "/api" + path, Header: http.Header{
		"Authorization": {"Bearer " + c.token.Reveal()},
		"Accept":        {"application/json"},
		"Content-Type":  {"application/json"},
		"User-Agent":    {"mosaic"},
	}}
}

// shaped is a decoded reply that can tell whether it is the real thing. Woodpecker
// answers a route that it does not know with 200 and its web page.
type shaped interface{ wellFormed() bool }

// get reads what is at path. what names it in an error.
func get[T shaped](ctx context.Context, c *Client, path, what string) (T, error) {
	reply, err := c.http.Read(ctx, c.request(http.MethodGet, path))
	if err == nil && !reply.OK() {
		err = refusal(reply, what, false)
	}
	return decode[T](reply, err, false)
}

// post sends a write, once.
func (c *Client) post(ctx context.Context, path, what string, body []byte) (httpx.Reply, error) {
	req := c.request(http.MethodPost, path)
	req.Body = body
	reply, err := c.http.Write(ctx, req)
	if err == nil && !reply.OK() {
		err = refusal(reply, what, true)
	}
	return reply, err
}

func decode[T shaped](reply httpx.Reply, err error, write bool) (value T, _ error) {
	if err == nil && (json.Unmarshal(reply.Body, &value, jsontext.AllowInvalidUTF8(true)) != nil || !value.wellFormed()) {
		var zero T
		return zero, httpx.Malformed(write)
	}
	return value, err
}

func refusal(reply httpx.Reply, what string, write bool) error {
	if reply.Status == http.StatusNotFound {
		return envelope.Failed.New(git.CodeNotFound, "Woodpecker does not have %s, or this token cannot see it", what)
	}
	e := reply.Refusal(write)
	if strings.HasPrefix(reply.Header.Get("Content-Type"), "text/plain") {
		e.Quote = string(reply.Body)
	}
	return e
}
