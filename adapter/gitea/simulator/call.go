package simulator

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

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
func replyPage[T any](c *call, rows []T) { c.reply(http.StatusOK, pageOf(c, rows)) }

func pageOf[T any](c *call, rows []T) []T {
	page, _ := strconv.Atoi(c.query("page"))
	limit, _ := strconv.Atoi(c.query("limit"))
	size := min(cmp.Or(max(limit, 0), 30), c.pageCap)
	from := min(max(page-1, 0)*size, len(rows))
	c.w.Header().Set("X-Total-Count", strconv.Itoa(len(rows)))
	return rows[from:min(from+size, len(rows))]
}

func filter[T any](rows []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(rows), func(row T) bool { return !keep(row) })
}

// find returns the first row that matches, or nil.
func find[T any](rows []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(rows, match); i >= 0 {
		return rows[i]
	}
	return nil
}

func reversed[T any](rows []T) []T {
	rows = slices.Clone(rows)
	slices.Reverse(rows)
	return rows
}

// on serves a route about the thing that look finds, or answers that there is none.
func on[T any](look func(*call) *T, handle func(*call, *T)) func(*call) {
	return func(c *call) {
		if found := look(c); found != nil {
			handle(c, found)
		} else {
			c.notFound()
		}
	}
}

func show[T any](c *call, found *T) { c.reply(http.StatusOK, found) }

// number returns a part of the path as a number, or 0.
func (c *call) number(name string) int64 {
	n, _ := strconv.ParseInt(c.r.PathValue(name), 10, 64)
	return n
}

func (c *call) done() { c.w.WriteHeader(http.StatusNoContent) }

// link returns the address of one of the repository's web pages.
func (c *call) link(format string, args ...any) string {
	return "http://" + c.r.Host + "/" + c.repo.fullName() + fmt.Sprintf(format, args...)
}
