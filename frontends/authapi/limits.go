package authapi

import (
	"context"
	"maps"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

const codeTooMany = "auth.too_many"

func tooMany() error {
	return envelope.Denied.New(codeTooMany, "there were too many attempts; wait ten seconds").Retry()
}

// The first pair bounds every attempt from one place, and the second the wrong guesses from
// there at one account. Neither lets a stranger lock someone else out.
const (
	addressBurst, addressEvery = 60, time.Second
	loginBurst, loginEvery     = 3, 10 * time.Second
)

// limits gives each key a burst of attempts, of which one comes back in every period.
type limits struct {
	burst int
	every time.Duration

	mu    sync.Mutex
	byKey map[string]*rate.Limiter
	swept time.Time
}

func newLimits(burst int, every time.Duration) *limits {
	return &limits{burst: burst, every: every, byKey: map[string]*rate.Limiter{}}
}

func (l *limits) allow(key string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.swept) > time.Minute {
		maps.DeleteFunc(l.byKey, func(_ string, limiter *rate.Limiter) bool { return limiter.Tokens() >= float64(l.burst) })
		l.swept = time.Now()
	}
	if l.byKey[key] == nil {
		l.byKey[key] = rate.NewLimiter(rate.Every(l.every), l.burst)
	}
	return l.byKey[key].Allow()
}

func (l *limits) reset(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.byKey, key)
}

// placeOf returns the address under which a request's attempts are counted.
func (a *API) placeOf(r *http.Request) string {
	place := a.Door.Address(r)
	if ip, _ := netip.ParseAddr(place); ip.Is6() { // one machine has a whole prefix
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return place
}

// Limited returns next, behind the limits on guessing. A call past them is not recorded,
// so that strangers cannot fill the trail.
func (a *API) Limited(r *http.Request, next capability.Invoker) capability.Invoker {
	place := a.placeOf(r)
	return capability.InvokerFunc(func(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
		email, _ := req.Arguments["email"].(string)
		login := place + " " + envelope.Digest(strings.ToLower(email))
		guess := req.CapabilityID == account.SignIn.ID
		if !a.byAddress.allow(place) || guess && !a.byLogin.allow(login) {
			return envelope.Refuse(req, tooMany())
		}
		res := next.Invoke(ctx, req, input)
		if guess && res.Status == envelope.Succeeded {
			a.byLogin.reset(login)
		}
		return res
	})
}

// Guess implements account.Desk's. It counts by user, since whoever has a session can try
// its password by any route and from anywhere.
func (a *API) Guess(userID string, check func() error) error {
	if !a.byLogin.allow(userID) {
		return tooMany()
	}
	err := check()
	if err == nil {
		a.byLogin.reset(userID)
	}
	return err
}

// Visitor returns the Invoker through which r may sign in.
func (a *API) Visitor(r *http.Request) capability.Invoker { return a.Limited(r, a.Door.Visitor(r)) }
