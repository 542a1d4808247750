package ci

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

func TestAwaitEndsWithItsPatience(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		is, began, looks := is.New(t), time.Now(), 0
		last, ended, err := await(t.Context(), Patience{10 * time.Minute}, func() (int, error) { looks++; return looks, nil }, func(int) bool { return false })
		is.NoErr(err)
		is.True(!ended && last == looks && looks < 150) // it slows down
		is.Equal(time.Since(began), 10*time.Minute)
	})
}

func TestAwaitDoesNotCallAnOutageATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var down error
		_, _, err := await(t.Context(), Patience{time.Minute}, func() (int, error) { return 0, down }, func(int) bool {
			down = envelope.Unavailable.New("provider.unreachable", "down").Retry()
			return false
		})
		is.New(t).Equal(err, down)
	})
}
