package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// browsing is the correlation id of the reads that make up pages, so that the audit page can
// leave its viewer's own out.
const browsing = "dashboard"

// visit is one request. Templates use what it exports.
type visit struct {
	*site
	w     http.ResponseWriter
	r     *http.Request
	ctx   context.Context
	calls capability.Invoker
	reads sync.WaitGroup
	// posted is the form that came with the request, if one did.
	posted *submission

	// Viewer is nil unless a user has signed in.
	*Viewer
	Query url.Values
	// Began is from before the page's first read: what happens later may be missing from it.
	Began time.Time
	// Title and Live are for a page's template to set, with Name and Follow.
	Title string
	Live  string
}

func (s *site) newVisit(w http.ResponseWriter, r *http.Request) *visit {
	return &visit{site: s, w: w, r: r, ctx: r.Context(), calls: s.auth.Door.Caller(r), Query: r.URL.Query(), Began: time.Now()}
}

// reading is the answer to one of a page's reads. A page shows a part's problem in that part.
type reading[T any] struct {
	Data    T
	Problem *envelope.Error
	Notes   []envelope.Diagnostic
}

func readingOf[T any](res envelope.Result[T], err error) reading[T] {
	if err != nil {
		return reading[T]{Data: res.Data, Problem: envelope.Classify(err, envelope.Failed)}
	}
	return reading[T]{Data: res.Data, Notes: res.Diagnostics}
}

// read starts a call beside the page's others. Its answer is there once v.reads has been waited for.
func read[In, Out any](v *visit, c capability.Capability[In, Out], in In, options ...capability.CallOption) *reading[Out] {
	answer := new(reading[Out])
	v.reads.Go(func() {
		*answer = readingOf(c.Call(v.ctx, v.calls, in, append(options, capability.WithCorrelationID(browsing))...))
	})
	return answer
}

// readIfAllowed is read for a part that not everyone has. It is nil for those who do not.
func readIfAllowed[In, Out any](v *visit, c capability.Capability[In, Out], in In, options ...capability.CallOption) *reading[Out] {
	if !v.May(c.ID) {
		return nil
	}
	return read(v, c, in, options...)
}

// need makes a call without which there is no page.
func need[In, Out any](v *visit, c capability.Capability[In, Out], in In, options ...capability.CallOption) (Out, error) {
	res, err := c.Call(v.ctx, v.calls, in, append(options, capability.WithCorrelationID(browsing))...)
	return res.Data, err
}

// queried passes the named parameters of the URL on as text fields of a call, as they were typed.
func (v *visit) queried(c capability.Entry, names ...string) capability.CallOption {
	return func(req *envelope.Request) {
		for _, name := range names {
			if f, _ := c.Erased().Field(name); v.Query.Get(name) != "" {
				f.Put(req, v.Query.Get(name))
			}
		}
	}
}

const (
	pageSize = 30
	// longestPage keeps a page light, however often its reader asks for more.
	longestPage = 480
)

// page returns how much of a list to show.
func (v *visit) page() capability.Page { return v.pageOf(pageSize) }

// pageOf is page for a list that starts with another size.
func (v *visit) pageOf(size int) capability.Page {
	limit, _ := strconv.Atoi(v.Query.Get("limit"))
	return capability.Page{Limit: min(max(limit, size), longestPage)}
}

// More returns the link to more of the page's list, or "" at the limit.
func (v *visit) More() string {
	if limit := v.page().Limit; limit < longestPage {
		return v.Link("limit", strconv.Itoa(limit*4))
	}
	return ""
}

// Link returns this page's URL with one parameter changed, or left out if it is empty.
func (v *visit) Link(name, value string) string { return v.LinkAt(v.r.URL.EscapedPath(), name, value) }

// LinkAt is Link for another path.
func (v *visit) LinkAt(path, name, value string) string {
	query := v.r.URL.Query()
	if query.Set(name, value); value == "" {
		query.Del(name)
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// Param returns a parameter of the URL, or a fallback.
func (v *visit) Param(name, fallback string) string { return cmp.Or(v.Query.Get(name), fallback) }

// Name makes title the page's, and returns it.
func (v *visit) Name(title string) string { v.Title = title; return title }

// Follow makes the page refresh itself: after "changes" in the fleet, or after all "calls".
func (v *visit) Follow(what string) string { v.Live = what; return "" }

// view is what a template gets.
type view struct {
	*visit
	Data any
}

// With returns the view for a part of a page.
func (v *visit) With(data any) view { return view{v, data} }
