package coord_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/mosaicstack/mosaic/adapter/store/storetest"
	"github.com/mosaicstack/mosaic/capability/coord"
)

func TestThePauseBeforeAnAttemptDoublesUpToAnHour(t *testing.T) {
	for first, second := range map[int]time.Duration{1799: time.Hour - 2*time.Second, 1801: time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			op, in := worldOn(t, storetest.OnSQLite(t)), importing(task("a"))
			in.Mission.RetryDelaySeconds = first
			must(op, coord.MissionImport, in)
			readyAfter := func(d time.Duration) bool {
				time.Sleep(d)
				op.NoErr(coord.Upkeep{Store: op.store}.Run(t.Context()))
				return len(op.ready()) == 1
			}
			for _, pause := range []time.Duration{time.Duration(first) * time.Second, second} {
				must(op, coord.TaskFail, failing(op.claim()))
				op.True(!readyAfter(pause - time.Millisecond))
				op.True(readyAfter(2 * time.Millisecond))
			}
		})
	}
}
