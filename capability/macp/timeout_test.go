package macp_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// sleeper is a shell whose commands are lengths of time.
type sleeper struct{}

func (sleeper) Run(ctx context.Context, command string) (macp.Execution, error) {
	takes, err := time.ParseDuration(command)
	if !capability.Pause(ctx, takes) {
		return macp.Execution{ExitCode: -1}, err
	}
	return macp.Execution{}, err
}

func (sleeper) Revision(context.Context) macp.Revision { return macp.Revision{} }

func TestAGateHasThirtyMinutesUnlessItOrItsTaskSaysOtherwise(t *testing.T) {
	for _, c := range []struct {
		ofGate, ofTask int
		limit          time.Duration
	}{{0, 0, 30 * time.Minute}, {0, 7200, 2 * time.Hour}, {60, 7200, time.Minute}, {7200, 60, 2 * time.Hour}} {
		synctest.Test(t, func(t *testing.T) {
			gate := func(takes time.Duration) macp.Gate {
				return macp.Gate{Command: takes.String(), TimeoutSeconds: c.ofGate}
			}
			work := task(gate(c.limit+time.Millisecond), gate(c.limit-time.Millisecond))
			work.TimeoutSeconds = c.ofTask
			report, err := macp.Runner{Shell: sleeper{}}.Run(t.Context(), work)
			is.New(t).NoErr(err)
			is.New(t).Equal(outcomes(report), []string{"timed_out -1", "passed 0"})
		})
	}
}
