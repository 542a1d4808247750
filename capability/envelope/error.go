package envelope

import (
	"errors"
	"fmt"
)

// Error is a failure with its verdict. Whoever sees a failure first classifies
// it; nobody later matches on message text.
type Error struct {
	Status Status
	Diagnostic
	// More holds further problems, such as the other invalid fields.
	More []Diagnostic
	// Quote is a provider's own words. The engine shows them bounded and masked,
	// and drops them if they repeat private input.
	Quote string
	// KeepsData passes the handler's data on to the caller beside the verdict.
	KeepsData bool
	// Doubtful marks a refusal that an intermediary could have sent after passing
	// the write on. The engine reads back before it believes one.
	Doubtful bool

	cause error
}

// New returns an error with verdict s. The message names the cause and the next
// step, and never a secret or a body. The format may use %w.
func (s Status) New(code, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Status: s, Diagnostic: Diagnostic{Code: code, Message: cause.Error()}, cause: cause}
}

// At names the field at fault.
func (e *Error) At(field string) *Error { e.Field = field; return e }

// Retry says that the same call is safe to repeat and may then succeed.
func (e *Error) Retry() *Error { e.Retryable = true; return e }

// Quoting sets Quote.
func (e *Error) Quoting(text string) *Error { e.Quote = text; return e }

// WithData sets KeepsData.
func (e *Error) WithData() *Error { e.KeepsData = true; return e }

// Doubt sets Doubtful.
func (e *Error) Doubt() *Error { e.Doubtful = true; return e }

func (e *Error) Error() string { return fmt.Sprintf("%s (%s): %s", e.Status, e.Code, e.Message) }

// Unwrap returns what New wrapped with %w.
func (e *Error) Unwrap() error { return e.cause }

// Diagnostics returns the cause, followed by More.
func (e *Error) Diagnostics() []Diagnostic { return append([]Diagnostic{e.Diagnostic}, e.More...) }

// Classify returns the *Error in err's chain, or gives err the fallback verdict.
// err must not be nil.
func Classify(err error, fallback Status) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return fallback.New("internal.error", "%w", err)
}

// StatusOf returns the verdict that err carries: Succeeded for nil, and "" for an
// unclassified error.
func StatusOf(err error) Status {
	if err == nil {
		return Succeeded
	}
	return Classify(err, "").Status
}

// CodeOf returns the diagnostic code that err carries, or "" for nil.
func CodeOf(err error) string {
	if err == nil {
		return ""
	}
	return Classify(err, "").Code
}

// Join merges problems into one error with the first one's verdict. It skips nils.
func Join(errs ...error) error {
	var joined *Error
	for _, err := range errs {
		switch {
		case err == nil:
		case joined == nil:
			first := *Classify(err, Invalid)
			joined = &first
		default:
			joined.More = append(joined.More, Classify(err, Invalid).Diagnostics()...)
		}
	}
	if joined == nil {
		return nil
	}
	return joined
}
