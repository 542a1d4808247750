package audit

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

func TestPercentilesOfAddedTalliesAreRightToWithinATenth(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		var whole Tally
		var durations []int64
		for range 10 {
			var minute Tally
			for range 20 {
				durations = append(durations, 100+random.Int64N(1<<random.IntN(26)))
				minute.Count(envelope.Denied, durations[len(durations)-1])
			}
			whole.Add(minute)
		}
		slices.Sort(durations)
		is.New(t).Equal(whole.Denied, int64(200))
		for share, exact := range map[float64]int64{0.5: durations[99], 0.95: durations[189]} {
			is.New(t).True(math.Abs(float64(whole.percentile(share))/float64(exact)-1) < 0.1)
		}
	}
}
