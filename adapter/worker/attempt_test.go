package worker

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/macp"
)

func TestARuntimeHasAnHourUnlessItsTaskSaysOtherwise(t *testing.T) {
	for seconds, limit := range map[int]time.Duration{0: time.Hour, 60: time.Minute, 7200: 2 * time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			is, a := is.New(t), new(attempt)
			a.task.TimeoutSeconds = seconds
			run := func(takes time.Duration) error {
				return a.inTime(t.Context(), func(ctx context.Context) (macp.Execution, error) {
					if !capability.Pause(ctx, takes) {
						return macp.Execution{ExitCode: 137}, nil
					}
					return macp.Execution{}, nil
				})
			}
			is.NoErr(run(limit - time.Millisecond))
			is.Equal(run(limit+time.Millisecond), &setback{reason: "the runtime was still running after " + limit.String()})
		})
	}
}
