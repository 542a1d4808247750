package web

import (
	"cmp"
	"crypto/rand"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/discovery"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/authapi"
)

// The most bytes of a form: a user's, and a stranger's.
const (
	maxForm     = capability.MaxDocument
	maxDoorForm = 16 << 10
)

// submission is a posted form, and the verdict on it. Its members are the capability's
// fields and these:
//
//	_do            the capability
//	_form, _nonce  the form's ID and Nonce
//	_was.NAME      a field's Was
//	_then, _says, _shows  as in formFuncs
//
// Its methods take nil for a request with no form.
type submission struct {
	values  url.Values
	result  envelope.Raw
	claimed bool
}

func newNonce() string { return rand.Text() }

// post makes the call of any of a page's forms. Then it leads on, or draws the page again.
func (p page) post(v *visit) {
	s := v.submit(v.calls, nil)
	if s.problem() != nil || s.values.Has("_shows") {
		p.show(v)
		return
	}
	v.redirect(v.next(s), s.flash())
}

// submit makes the call that the request's form describes, which must be d if that is given.
func (v *visit) submit(invoker capability.Invoker, d *capability.Definition, options ...capability.CallOption) *submission {
	s := new(submission)
	v.posted = s
	err := v.parseForm()
	if s.values = v.r.PostForm; d == nil && err == nil {
		d, err = discovery.Find(v.auth.Door.Catalog, s.values.Get("_do"), "")
	}
	if err != nil {
		s.result = envelope.Refuse(envelope.Request{}, err)
		return s
	}
	req, input, err := s.call(d)
	for _, option := range options {
		option(&req)
	}
	if err != nil {
		s.result = envelope.Refuse(req, err)
		return s
	}
	if d.ID == account.ChangePassword.ID { // any page takes any form, so guesses are limited here
		invoker = v.auth.Limited(v.r, invoker)
	}
	v.allow(d.Deadline(req))
	s.result = invoker.Invoke(v.ctx, req, input)
	return s
}

func (v *visit) parseForm() error {
	limit := int64(maxForm)
	if v.Viewer == nil {
		limit = maxDoorForm
	}
	if v.r.Body = http.MaxBytesReader(v.w, v.r.Body, limit); v.r.ParseForm() != nil {
		return envelope.Invalid.New("request.malformed", "the form is malformed, or larger than %d KiB; shorten it", limit>>10)
	}
	return nil
}

// allow lifts the server's deadline for an answer that takes its time.
func (v *visit) allow(d time.Duration) {
	_ = http.NewResponseController(v.w).SetWriteDeadline(time.Now().Add(d + 30*time.Second)) // a writer with no deadline needs none lifted
}

func (s *submission) call(d *capability.Definition) (envelope.Request, envelope.Input, error) {
	req, input := envelope.NewRequest(d.ID), envelope.Input{}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		f, _ := d.Field(name)
		if words := s.words(f, name); words != nil && !strings.HasPrefix(name, "_") {
			problems = append(problems, d.PutText(&req, input, name, words...))
		}
	}
	// The same form with the same values has the same key, which tells nothing of them without the
	// nonce. As a generated key, it also takes over an equal write that was left uncertain.
	if d.Mutates() && s.values.Has("_nonce") {
		req.IdempotencyKey = "auto-" + envelope.Digest(s.values.Encode())[len("sha256:"):][:32]
	}
	return req, input, envelope.Join(problems...)
}

// words returns what was typed for a field, or nil if it is to be left out.
func (s *submission) words(f capability.Field, name string) []string {
	text, was := withLineFeeds(s.values.Get(name)), s.values.Get("_was."+name)
	if was == fingerprint(text) {
		return nil
	}
	if f.Kind != capability.Text {
		text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	}
	switch {
	case text == "" && (was == "" || f.Kind != capability.Text && f.Kind != capability.String):
		return nil
	case f.Kind == capability.Strings:
		return strings.FieldsFunc(text, func(c rune) bool { return c == '\n' })
	}
	return []string{text}
}

// next returns where a form that has succeeded leads.
func (v *visit) next(s *submission) string {
	var made struct {
		ID string `json:"id"`
	}
	_ = json.Unmarshal(s.result.Data, &made) // not every result has one
	if then := strings.ReplaceAll(s.values.Get("_then"), "{id}", url.PathEscape(made.ID)); authapi.Local(v.r, then) {
		return then
	}
	return v.r.URL.RequestURI()
}

func (s *submission) flash() string {
	flash := cmp.Or(s.values.Get("_says"), "Done.")
	for _, note := range s.result.Diagnostics {
		flash += " " + sentence(note.Message)
	}
	return flash
}

func (s *submission) problem() *envelope.Error {
	if s == nil || s.result.Status == envelope.Succeeded {
		return nil
	}
	return envelope.Classify(s.result.Err(), envelope.Failed)
}

// status is that of the page. Its script gets 200 for a refused form too, since browsers log any other as an error.
func (v *visit) status() int {
	if v.posted == nil || v.scripted() {
		return http.StatusOK
	}
	return v.posted.result.HTTPStatus()
}

// claim returns s if it is from the form with this id, which then shows its problem.
func (s *submission) claim(id string) *submission {
	if s == nil || s.values.Get("_form") != id {
		return nil
	}
	s.claimed = true
	return s
}

func (s *submission) unclaimed() *envelope.Error {
	if s != nil && s.claimed {
		return nil
	}
	return s.problem()
}

// shown returns the result of a form that called c and stayed on its page, or nil.
func shown[In, Out any](v *visit, c capability.Capability[In, Out]) *Out {
	if v.posted == nil || v.posted.result.CapabilityID != c.ID {
		return nil
	}
	return dataOf[Out](v.posted)
}

// dataOf returns the result of a form that has succeeded, or nil.
func dataOf[T any](s *submission) *T {
	data := new(T)
	if s.problem() != nil || json.Unmarshal(s.result.Data, data) != nil {
		return nil
	}
	return data
}
