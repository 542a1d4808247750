// Package gitea implements the forge ports on Gitea's REST API.
package gitea

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// Client is one Gitea server, reached with one token. It is cheap to make.
type Client struct {
	http  *httpx.Client
	base  string
	api   string
	token redact.Secret
}

var _ git.Forge = (*Client)(nil)

// New returns a client for the server at baseURL, which has no trailing slash.
func New(http *httpx.Client, baseURL string, token redact.Secret) *Client {
	return &Client{http: http, base: baseURL, api: baseURL + "/api/v1", token: token}
}

// resource is something that the API serves.
type resource struct {
	repo  string
	path  string
	query url.Values
	// what names it in an error, such as "issue #4".
	what string
}

// inRepo returns the resource at a path below a repository.
func inRepo(repo, format string, args ...any) resource {
	return resource{repo: repo, path: "/repos/" + repo + fmt.Sprintf(format, args...)}
}

func (r resource) named(format string, args ...any) resource {
	r.what = fmt.Sprintf(format, args...)
	return r
}

func (r resource) with(query url.Values) resource {
	r.query = query
	return r
}

func (c *Client) request(method string, r resource) httpx.Request {
	req := httpx.Request{Method: method, URL: c.api + r.path, Header: http.Header{
		"Authorization": {"token " + c.token.Reveal()},
		"Accept":        {"application/json"},
		"User-Agent":    {"mosaic"},
	}}
	if len(r.query) > 0 {
		req.URL += "?" + r.query.Encode()
	}
	return req
}

// shaped is a decoded reply that can tell whether it is the real thing. Proxies and
// wrong URLs answer 200 with {}, null or a page.
type shaped interface{ wellFormed() bool }

// rows is a reply that is a list.
type rows[T shaped] []T

func (list rows[T]) wellFormed() bool {
	for _, row := range list {
		if !row.wellFormed() {
			return false
		}
	}
	return list != nil
}

func convertAll[W, T any](found []W, convert func(W) T) []T {
	out := make([]T, len(found))
	for i, row := range found {
		out[i] = convert(row)
	}
	return out
}

func (c *Client) read(ctx context.Context, r resource) (httpx.Reply, error) {
	reply, err := c.http.Read(ctx, c.request(http.MethodGet, r))
	if err == nil && !reply.OK() {
		err = refusal(reply, r, false)
	}
	return reply, err
}

func get[T shaped](ctx context.Context, c *Client, r resource) (T, error) {
	reply, err := c.read(ctx, r)
	return decode[T](reply, err, false)
}

// write sends a body, once.
func (c *Client) write(ctx context.Context, method string, r resource, contentType string, body []byte) (httpx.Reply, error) {
	req := c.request(method, r)
	req.Header.Set("Content-Type", contentType)
	req.Body = body
	reply, err := c.http.Write(ctx, req)
	if err == nil && !reply.OK() {
		err = refusal(reply, r, true)
	}
	return reply, err
}

func writeJSON[Body any](ctx context.Context, c *Client, method string, r resource, body Body) (httpx.Reply, error) {
	text, _ := json.Marshal(body) // the kernel has checked all text
	return c.write(ctx, method, r, "application/json", text)
}

// send makes a write with a JSON body, once, and decodes its reply.
func send[T shaped, Body any](ctx context.Context, c *Client, method string, r resource, body Body) (T, error) {
	reply, err := writeJSON(ctx, c, method, r, body)
	return decode[T](reply, err, true)
}

// silent checks the reply to a write that Gitea answers with a status and no body.
func silent(status int, reply httpx.Reply, err error) error {
	if err == nil && (reply.Status != status || len(reply.Body) > 0) {
		return httpx.Malformed(true)
	}
	return err
}

func (c *Client) remove(ctx context.Context, r resource) error {
	reply, err := c.write(ctx, http.MethodDelete, r, "application/json", nil)
	return silent(http.StatusNoContent, reply, err)
}

func decode[T shaped](reply httpx.Reply, err error, write bool) (value T, _ error) {
	if err != nil {
		return value, err
	}
	if json.Unmarshal(reply.Body, &value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil || !value.wellFormed() {
		var zero T
		return zero, httpx.Malformed(write)
	}
	return value, nil
}
