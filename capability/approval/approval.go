// Package approval lets a grant require a person. An approval belongs to one requester
// and one request, admits one read or one write, and expires.
package approval

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
)

// State says how far a request has come.
type State string

// The states of a request. Expired is never stored: see [Request.At].
const (
	Pending  State = "pending"
	Approved State = "approved"
	Rejected State = "rejected"
	Used     State = "used"
	Expired  State = "expired"
)

// The diagnostics of a call that waits for a person.
const (
	// CodeRequired is the cause of its denial.
	CodeRequired = "approval.required"
	// CodeID follows it, and has the request's id as its whole message.
	CodeID = "approval.id"
)

// MaxPending is how many unanswered requests one requester may have.
const MaxPending = 50

// Request is a call that a person is asked to approve.
type Request struct {
	ID           string           `json:"id" view:"column"`
	State        State            `json:"state" view:"column"`
	Requester    string           `json:"requester" view:"column"`
	CapabilityID string           `json:"capability" view:"column"`
	Summary      string           `json:"summary"`
	Target       envelope.Scalars `json:"target" view:"flex"`
	Arguments    envelope.Scalars `json:"arguments"`
	// Digest covers the capability, the target, the arguments and the private input.
	Digest        string `json:"digest"`
	CorrelationID string `json:"correlationId"`
	// Key is the idempotency key of the write that used the approval.
	Key       string    `json:"idempotencyKey,omitzero"`
	CreatedAt time.Time `json:"createdAt"`
	ExpiresAt time.Time `json:"expiresAt" view:"column"`
	DecidedBy string    `json:"decidedBy,omitzero"`
	DecidedAt time.Time `json:"decidedAt,omitzero"`
	Reason    string    `json:"reason,omitzero"`
}

// Detail is a request with its private input, which is kept only until it expires.
type Detail struct {
	Request
	Inputs []Input `json:"inputs"`
}

// Input is a private field as a person should see it: a text or a document whole, files
// by name and digest, and a secret not at all.
type Input struct {
	Name    string `json:"name" view:"column"`
	Content string `json:"content" view:"block"`
}

// InputsOf returns the private fields of a call.
func InputsOf(call *capability.Bound) (inputs []Input) {
	for _, f := range call.Fields() {
		if raw, given := call.Input[f.Name]; given {
			inputs = append(inputs, Input{f.Name, show(f.Kind, raw)})
		}
	}
	return inputs
}

// show may ignore errors, because the kernel has just encoded raw.
func show(kind capability.Kind, raw []byte) (text string) {
	switch kind {
	case capability.Secret:
		return redact.Mask
	case capability.Text:
		_ = json.Unmarshal(raw, &text)
		return text
	case capability.Files:
		var files []capability.File
		var lines strings.Builder
		_ = json.Unmarshal(raw, &files)
		for _, f := range files {
			fmt.Fprintf(&lines, "%q, %d bytes, %s\n", f.Name, len(f.Content), envelope.Digest(f.Content))
		}
		return lines.String()
	}
	return string(raw)
}

// At returns r as it stands at a time.
func (r Request) At(now time.Time) Request {
	if (r.State == Pending || r.State == Approved) && !now.Before(r.ExpiresAt) {
		r.State = Expired
	}
	return r
}

// Admits reports whether r lets a call with this key run. A read has no key. The key that
// used it may come again, since the ledger performs a key's write at most once.
func (r Request) Admits(key string, now time.Time) bool {
	return now.Before(r.ExpiresAt) && (r.State == Approved || r.State == Used && key != "" && key == r.Key)
}

// Decide gives r a person's answer, which is Approved or Rejected. An approval that is
// not used yet can still be rejected.
func (r *Request) Decide(by policy.Actor, answer State, reason string, now time.Time) error {
	switch state := r.At(now).State; {
	case by.String() == r.Requester:
		return envelope.Denied.New("approval.own_request", "you made this request, so someone else must answer it")
	case state == answer:
		return nil
	case state != Pending && state != Approved:
		return envelope.Failed.New("approval.closed", "this request is %s, so it cannot be %s; see `mosaic approval request list`", state, answer)
	}
	r.State, r.DecidedBy, r.DecidedAt, r.Reason = answer, by.String(), now.UTC(), reason
	return nil
}

// Refusal is the error for a call that r does not admit.
func (r Request) Refusal() error {
	var e *envelope.Error
	switch r.State {
	case Rejected:
		e = envelope.Denied.New("approval.rejected", "%s rejected this request, and it cannot be made again before %s", r.DecidedBy, r.ExpiresAt.Format(time.RFC3339))
		if r.Reason != "" {
			e.Message += ": " + r.Reason
		}
	case Expired:
		e = envelope.Denied.New("approval.expired", "the request expired; run the same command to ask again")
	default:
		e = envelope.Denied.New(CodeRequired, "a person must approve this with `mosaic approval request approve %s`; then run the same command again", r.ID).Retry()
	}
	e.More = []envelope.Diagnostic{{Code: CodeID, Message: r.ID}}
	return e
}

// Gate is where the engine presents a call that needs approval.
type Gate interface {
	// Present returns the requester's approval of the petition's digest, if one admits its
	// key, and with use marks it as Used by that key. Otherwise it returns the request that
	// is pending or was rejected or, failing that, files the petition. It is atomic.
	Present(ctx context.Context, petition Detail, use bool) (request Request, admitted bool, err error)
}

// Filter selects requests. An empty field matches any.
type Filter struct {
	Requester string
	State     State
	Limit     int
}

// Docket holds the requests.
type Docket interface {
	// Requests returns the newest first.
	Requests(ctx context.Context, filter Filter) ([]Request, error)
	// Request returns one request, or [Unknown].
	Request(ctx context.Context, id string) (Detail, error)
	// Change applies change to a request atomically, unless change fails.
	Change(ctx context.Context, id string, change func(*Request) error) (Request, error)
	// Changed returns a channel that is closed at the next change of any request.
	Changed() <-chan struct{}
}

// Unknown is the error for an id that the caller has no request under.
func Unknown() error {
	return envelope.Failed.New("approval.not_found", "there is no such request; see `mosaic approval request list`").At("id")
}
