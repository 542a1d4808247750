package web

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// page is a template, and the function that reads what it shows.
type page struct {
	template string
	load     func(*visit) (any, error)
}

func pageOf[T any](name string, load func(*visit) (T, error)) page {
	return page{name, func(v *visit) (any, error) { return load(v) }}
}

// frame is what surrounds a page.
type frame struct {
	Content template.HTML
	// Waiting is nil unless the viewer answers approvals.
	Waiting *reading[capability.List[approval.Request]]
	// Flash says what the last form did, and Problem why it failed if the page has no place for that.
	Flash   string
	Problem *envelope.Error
	Theme   string
}

func (p page) show(v *visit) {
	var f frame
	if v.Admin {
		f.Waiting = read(v, approval.List, approval.ListInput{})
	}
	data, err := p.load(v)
	if v.reads.Wait(); err != nil {
		v.fail(err)
		return
	}
	v.render(v.status(), p.template, data, f)
}

// fail shows an error in place of the page.
func (v *visit) fail(err error) {
	res := envelope.Refuse(envelope.Request{}, err)
	v.render(res.HTTPStatus(), "failure", res.Err(), frame{})
}

func notFound(v *visit) {
	_ = v.identify() // whoever has signed in keeps the navigation
	v.fail(envelope.Failed.New("page.not_found", "there is no page at this address"))
}

func (v *visit) render(status int, name string, data any, f frame) {
	var err error
	var whole bytes.Buffer
	if f.Content, err = v.fragment(name, data); err == nil {
		f.Flash, f.Problem, f.Theme = v.takeFlash(), v.posted.unclaimed(), v.cookie("mosaic.theme")
		err = v.templates().ExecuteTemplate(&whole, "frame", v.With(f))
	}
	if err != nil {
		http.Error(v.w, "This page cannot be drawn; please report this fault: "+err.Error(), http.StatusInternalServerError)
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	send(v.w, v.r, status, whole.Bytes())
}

func (v *visit) fragment(name string, data any) (template.HTML, error) {
	var html strings.Builder
	err := v.templates().ExecuteTemplate(&html, name, v.With(data))
	return template.HTML(html.String()), err
}

var compressors = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return w
}}

// send compresses a body, unless it answers a form: that may hold a credential beside text that
// someone else chose, which its length would then give away.
func send(w http.ResponseWriter, r *http.Request, status int, body []byte) {
	w.Header().Add("Vary", "Accept-Encoding")
	if r.Method == http.MethodPost || !strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.WriteHeader(status)
		_, _ = w.Write(body) // a browser that has left needs nothing
		return
	}
	w.Header().Set("Content-Encoding", "gzip")
	w.WriteHeader(status)
	zip := compressors.Get().(*gzip.Writer)
	defer compressors.Put(zip)
	zip.Reset(w)
	_, _ = zip.Write(body)
	_ = zip.Close()
}

// scripted reports whether the page's own script made the request.
func (v *visit) scripted() bool { return v.r.Header.Get("X-Mosaic-Script") != "" }

const flashCookie = "mosaic.flash"

// redirect leads to a page, which then says flash. A script is told where to go.
func (v *visit) redirect(path, flash string) {
	if flash != "" {
		v.setFlash(url.QueryEscape(clip(600, flash)), 60)
	}
	if v.scripted() {
		v.w.Header().Set("Location", path)
		v.w.WriteHeader(http.StatusNoContent)
		return
	}
	http.Redirect(v.w, v.r, path, http.StatusSeeOther)
}

func (v *visit) setFlash(value string, seconds int) {
	http.SetCookie(v.w, &http.Cookie{Name: flashCookie, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, Secure: v.auth.Secure, SameSite: http.SameSiteStrictMode})
}

// takeFlash leaves the message alone in a refresh, since that would take it from the page that it is for.
func (v *visit) takeFlash() string {
	flash, _ := url.QueryUnescape(v.cookie(flashCookie))
	if flash == "" || v.scripted() {
		return ""
	}
	v.setFlash("", -1)
	return flash
}

func (v *visit) cookie(name string) string {
	cookie, _ := v.r.Cookie(name)
	return cmp.Or(cookie, new(http.Cookie)).Value
}
