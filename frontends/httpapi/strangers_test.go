package httpapi_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/engine"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/httpapi"
	"github.com/mosaicstack/mosaic/policy"
)

// tally is a trail that counts its records.
type tally int

func (n *tally) Append(context.Context, audit.Record) (string, error) { *n++; return "evt", nil }

func TestSixtyStrangersAreRecordedAndThenOneASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		is, records := is.New(t), new(tally)
		api := httpapi.New(engine.New(engine.Config{Trail: records}), capability.NewCatalog(), func(*http.Request) (policy.Actor, error) {
			return policy.Actor{Kind: policy.Anonymous, Name: envelope.NewID()}, httpapi.Unauthenticated("who are you?")
		})
		recorded := func(door http.Handler, calls int) tally {
			*records = 0
			for range calls {
				w := httptest.NewRecorder()
				door.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/v1/invoke", nil))
				is.Equal(w.Code, http.StatusUnauthorized)
			}
			return *records
		}
		other := api.Admit(http.NotFoundHandler())
		is.Equal(recorded(api, 30)+recorded(other, 31), tally(60))
		time.Sleep(time.Second - time.Millisecond)
		is.Equal(recorded(api, 1), tally(0))
		time.Sleep(2 * time.Millisecond)
		is.Equal(recorded(api, 2), tally(1))
	})
}
