package envelope

import (
	"github.com/go-json-experiment/json/jsontext"
)

// Mode says where a call ran.
type Mode string

// The execution modes.
const (
	LocalAdapter Mode = "local-adapter"
	Mosaicd      Mode = "mosaicd"
)

// Trust says how the caller's identity was established.
type Trust string

// The levels of trust.
const (
	LocalAsserted   Trust = "local-asserted"
	RuntimeVerified Trust = "runtime-verified"
)

// Result is the one answer to every call.
type Result[T any] struct {
	SchemaVersion  int          `json:"schemaVersion"`
	CapabilityID   string       `json:"capabilityId"`
	Status         Status       `json:"status"`
	ExecutionMode  Mode         `json:"executionMode"`
	IdentityTrust  Trust        `json:"identityTrust"`
	CorrelationID  string       `json:"correlationId"`
	IdempotencyKey string       `json:"idempotencyKey,omitzero"`
	Target         Scalars      `json:"target"`
	Data           T            `json:"data,omitzero"`
	Diagnostics    []Diagnostic `json:"diagnostics"`
	Audit          Audit        `json:"audit"`
}

// Raw is a Result whose data is still JSON.
type Raw = Result[jsontext.Value]

// Diagnostic explains a verdict or warns of something. In a result that did not
// succeed, the first diagnostic is the cause.
type Diagnostic struct {
	Code      string `json:"code"`
	Message   string `json:"message"`
	Field     string `json:"field,omitzero"`
	Retryable bool   `json:"retryable"`
}

// Audit says whether mosaicd's trail holds the call.
type Audit struct {
	Authority string `json:"authority"`
	Recorded  bool   `json:"recorded"`
	EventID   string `json:"eventId,omitzero"`
}

// Recorded is the receipt for a record that is durable in mosaicd's trail.
func Recorded(eventID string) Audit {
	return Audit{Authority: string(Mosaicd), Recorded: true, EventID: eventID}
}

// Unrecorded is the Audit of a call that no trail holds.
func Unrecorded() Audit { return Audit{Authority: "none"} }

// Answer starts a local, unrecorded and successful result for req.
func Answer(req Request) Raw {
	res := Raw{
		SchemaVersion: SchemaVersion,
		Status:        Succeeded,
		ExecutionMode: LocalAdapter,
		IdentityTrust: LocalAsserted,
		CorrelationID: req.CorrelationID,
		Target:        Scalars{},
		Diagnostics:   []Diagnostic{},
		Audit:         Unrecorded(),
	}
	// A malformed id could be any text, so it is not echoed.
	if ValidID(req.CapabilityID) {
		res.CapabilityID = req.CapabilityID
	}
	if !ValidID(req.CorrelationID) {
		res.CorrelationID = NewID()
	}
	return res
}

// Refuse answers req with err, for a call that never reached an engine.
func Refuse(req Request, err error) Raw {
	res := Answer(req)
	res.Fail(err)
	return res
}

// Fail gives r the verdict of err and puts its diagnostics first.
func (r *Result[T]) Fail(err error) {
	e := Classify(err, Failed)
	r.Status = e.Status
	r.Diagnostics = append(e.Diagnostics(), r.Diagnostics...)
}

// Err returns nil if the call succeeded, and otherwise an *Error with its verdict.
func (r Result[T]) Err() error {
	if r.Status == Succeeded {
		return nil
	}
	e := &Error{Status: r.Status}
	if len(r.Diagnostics) > 0 {
		e.Diagnostic, e.More = r.Diagnostics[0], r.Diagnostics[1:]
	}
	return e
}

// Has reports whether any diagnostic has the given code.
func (r Result[T]) Has(code string) bool {
	for _, d := range r.Diagnostics {
		if d.Code == code {
			return true
		}
	}
	return false
}

// WithData returns r with other data.
func WithData[T, U any](r Result[T], data U) Result[U] {
	return Result[U]{
		SchemaVersion:  r.SchemaVersion,
		CapabilityID:   r.CapabilityID,
		Status:         r.Status,
		ExecutionMode:  r.ExecutionMode,
		IdentityTrust:  r.IdentityTrust,
		CorrelationID:  r.CorrelationID,
		IdempotencyKey: r.IdempotencyKey,
		Target:         r.Target,
		Data:           data,
		Diagnostics:    r.Diagnostics,
		Audit:          r.Audit,
	}
}
