// Package operation defines the ledger, which makes each write happen at most once,
// and the capabilities that look into it.
package operation

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// FormatVersion is the version of a stored Entry.
const FormatVersion = 1

// State says what is known of an operation.
type State string

// The states of an entry.
const (
	// Free is a key that has no operation: it is new, or nothing was ever sent.
	Free State = ""
	// Pending is under way, or its process died. A ledger lists the second as Uncertain.
	Pending   State = "pending"
	Uncertain State = "uncertain"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	// Abandoned was given up while uncertain. It may still have landed.
	Abandoned State = "abandoned"
	// Alias is a generated key that stands for the earlier key in AliasOf.
	Alias State = "alias"
)

// Unresolved reports whether an operation in state s waits for a reconcile.
func (s State) Unresolved() bool { return s == Pending || s == Uncertain }

// Entry is all that the ledger knows of one key. It holds no body and no secret.
type Entry struct {
	Version int `json:"version"`
	// Owner is the actor that the key belongs to.
	Owner   string `json:"owner"`
	Key     string `json:"key"`
	State   State  `json:"state"`
	AliasOf string `json:"aliasOf,omitzero"`
	// Digest identifies the request: its capability, target, arguments and input.
	Digest        string           `json:"digest"`
	CapabilityID  string           `json:"capabilityId"`
	Target        envelope.Scalars `json:"target"`
	Arguments     envelope.Scalars `json:"arguments"`
	Inputs        []string         `json:"inputs,omitzero"`
	CorrelationID string           `json:"correlationId"`
	CreatedAt     time.Time        `json:"createdAt"`
	Steps         []Step           `json:"steps"`
	// Data and Diagnostics are the result that the same key gets again.
	Data        jsontext.Value        `json:"data,omitzero"`
	Diagnostics []envelope.Diagnostic `json:"diagnostics,omitzero"`
}

// Step is one write of an operation, recorded before it is sent.
type Step struct {
	Name string         `json:"name"`
	Mark jsontext.Value `json:"mark,omitzero"`
	// Done says that the write is confirmed. Until then it may or may not have landed.
	Done bool           `json:"done"`
	Ref  string         `json:"ref,omitzero"`
	Data jsontext.Value `json:"data,omitzero"`
}

// Step returns the step with the given name, or nil.
func (e *Entry) Step(name string) *Step {
	if i := slices.IndexFunc(e.Steps, func(s Step) bool { return s.Name == name }); i >= 0 {
		return &e.Steps[i]
	}
	return nil
}

// Open reports whether a write may have landed without being confirmed.
func (e *Entry) Open() bool {
	return slices.ContainsFunc(e.Steps, func(s Step) bool { return !s.Done })
}

// Ledger stores entries. Keys of different owners never meet.
type Ledger interface {
	// Hold gives the caller sole use of a key, waiting for another holder until ctx
	// ends. A hold ends with its process.
	Hold(ctx context.Context, owner, key string) (Claim, error)
	// Unresolved returns the key of the owner's oldest unresolved entry with the
	// given digest, or "".
	Unresolved(ctx context.Context, owner, digest string) (string, error)
	// Twins returns every owner's entries with the given digest, but no alias.
	Twins(ctx context.Context, digest string) ([]Entry, error)
	// List returns up to limit of the owner's entries, newest first, but no alias.
	List(ctx context.Context, owner string, unresolvedOnly bool, limit int) ([]Entry, error)
}

// Claim is a held key.
type Claim interface {
	// Entry returns what was stored when the key was taken. It is Free if nothing was.
	Entry() Entry
	// Expect says that a Pending entry with this digest is likely to follow, so that the
	// ledger can get ready while the handler reads. It changes nothing that callers see.
	Expect(digest string)
	// Save replaces the entry. A Pending one is durable when Save returns. A later
	// state may be lost with the machine, which leaves the write to be read back.
	Save(ctx context.Context, e Entry) error
	// Release ends the hold.
	Release()
}
