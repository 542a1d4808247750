package authapi

import (
	"errors"
	"net/http"

	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// refusal is an error as BetterAuth words it.
type refusal struct {
	Status  int    `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r refusal) Error() string { return r.Message }

func (r refusal) write(w http.ResponseWriter) {
	if r.Status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "10")
		w.Header().Set("X-Retry-After", "10")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.Status)
	_ = respond(w, r)
}

var foreignOrigin = refusal{http.StatusForbidden, "INVALID_ORIGIN", "this request comes from another site"}

// RefuseOrigin answers a request from another site.
func RefuseOrigin(w http.ResponseWriter, _ *http.Request) { foreignOrigin.write(w) }

// refusals holds BetterAuth's status and code for each of ours.
var refusals = map[string]refusal{
	account.CodeWrongLogin:       {Status: http.StatusUnauthorized, Code: "INVALID_EMAIL_OR_PASSWORD"},
	account.CodeBanned:           {Status: http.StatusForbidden, Code: "BANNED_USER"},
	account.CodeEmailTaken:       {Status: http.StatusUnprocessableEntity, Code: "USER_ALREADY_EXISTS_USE_ANOTHER_EMAIL"},
	account.CodeSignUpClosed:     {Status: http.StatusBadRequest, Code: "EMAIL_PASSWORD_SIGN_UP_DISABLED"},
	account.CodeBadLink:          {Status: http.StatusBadRequest, Code: "INVALID_TOKEN"},
	account.CodeTooShort:         {Status: http.StatusBadRequest, Code: "PASSWORD_TOO_SHORT"},
	account.CodeTooLong:          {Status: http.StatusBadRequest, Code: "PASSWORD_TOO_LONG"},
	envelope.CodeUnauthenticated: {Status: http.StatusUnauthorized, Code: "UNAUTHORIZED"},
	codeTooMany:                  {Status: http.StatusTooManyRequests, Code: "TOO_MANY_REQUESTS"},
}

func refusalOf(err error) refusal {
	if r, ok := errors.AsType[refusal](err); ok {
		return r
	}
	e := envelope.Classify(err, envelope.Unavailable)
	r, known := refusals[e.Code]
	switch {
	case known:
	case e.Status == envelope.Invalid:
		r = refusal{Status: http.StatusBadRequest, Code: "VALIDATION_ERROR"}
	case e.Status == envelope.Denied:
		r = refusal{Status: http.StatusForbidden, Code: "FORBIDDEN"}
	default:
		r = refusal{Status: http.StatusServiceUnavailable, Code: "SERVICE_UNAVAILABLE"}
	}
	r.Message = e.Message
	return r
}
