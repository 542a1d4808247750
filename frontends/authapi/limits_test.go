package authapi_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/authapi"
	"github.com/mosaicstack/mosaic/frontends/httpapi"
	"github.com/mosaicstack/mosaic/policy"
)

const rightPassword = "the right password"

// accounts is an engine at which everyone has the same password.
type accounts struct{ httpapi.Engine }

func (accounts) Invoke(_ context.Context, _ policy.Actor, req envelope.Request, input envelope.Input) envelope.Raw {
	if !strings.Contains(string(input["password"]), rightPassword) {
		return envelope.Refuse(req, account.WrongLogin())
	}
	return envelope.Raw{Status: envelope.Succeeded, Data: []byte("{}")}
}

type gateway struct{ *authapi.API }

func newGateway() gateway {
	return gateway{authapi.New(authapi.Config{Door: httpapi.Door{Engine: accounts{}, Address: func(r *http.Request) string { return r.RemoteAddr }}})}
}

// tries reports whether a password is looked at.
func (g gateway) tries(from, user, password string) bool {
	body := fmt.Sprintf(`{"email": "%s@example.test", "password": %q}`, user, password)
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/api/auth/sign-in/email", strings.NewReader(body))
	r.RemoteAddr, r.Header = from, http.Header{"Content-Type": {"application/json"}}
	g.ServeHTTP(w, r)
	return w.Code != http.StatusTooManyRequests
}

// holdsTo checks that try works so many times at once, and then once in each period.
func holdsTo(is *is.I, burst int, period time.Duration, try func() bool) {
	for range burst {
		is.True(try())
	}
	is.True(!try())
	for range 10 { // which is long enough for idle counts to be cleared away
		time.Sleep(period - time.Millisecond)
		is.True(!try())
		time.Sleep(time.Millisecond + time.Microsecond)
		is.True(try())
		is.True(!try())
	}
}

func TestThreeWrongPasswordsAndThenOneInTenSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		is, g := is.New(t), newGateway()
		for _, password := range []string{"wrong", "wrong", rightPassword} { // the right one clears the count
			is.True(g.tries("192.0.2.1", "ada", password))
		}
		holdsTo(is, 3, 10*time.Second, func() bool { return g.tries("192.0.2.1", "ada", "wrong") })
		is.True(!g.tries("192.0.2.1", "ADA", rightPassword))
		is.True(g.tries("192.0.2.1", "bob", "wrong") && g.tries("192.0.2.2", "ada", "wrong"))

		changes := func(user string) bool {
			return envelope.CodeOf(g.Guess(user, account.WrongLogin)) == account.CodeWrongLogin
		}
		holdsTo(is, 3, 10*time.Second, func() bool { return changes("ada") })
		is.True(changes("bob"))
	})
}

func TestSixtySignInsFromAnAddressAndThenOneASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		is, g := is.New(t), newGateway()
		holdsTo(is, 60, time.Second, func() bool { return g.tries("192.0.2.1", envelope.NewID(), rightPassword) })
		is.True(g.tries("192.0.2.2", "ada", rightPassword))

		n := 0 // one machine has a whole prefix
		holdsTo(is, 60, time.Second, func() bool { n++; return g.tries(fmt.Sprint("2001:db8::", n), envelope.NewID(), "wrong") })
		is.True(g.tries("2001:db8:0:1::1", "ada", rightPassword))
	})
}
