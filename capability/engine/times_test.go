package engine_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/engine"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// moment is how far a test stays from a limit in time.
const moment = time.Millisecond

type delay struct {
	Takes time.Duration `json:"takes" role:"argument"`
}

func (d delay) pass(ctx context.Context) error {
	capability.Pause(ctx, d.Takes)
	return ctx.Err()
}

func slowRead(timeout time.Duration) capability.Capability[delay, output] {
	return capability.Define(capability.Spec{ID: "t.slow", Summary: "Slow", Effect: capability.Read, Timeout: timeout},
		func(ctx context.Context, _ *world, in delay) (output, error) { return output{}, in.pass(ctx) })
}

func TestACallHasThirtySecondsOrItsOwnTime(t *testing.T) {
	for _, c := range []struct{ own, callers, limit time.Duration }{
		{0, time.Hour, 30 * time.Second}, {5 * time.Minute, time.Hour, 5 * time.Minute}, {0, 3 * time.Second, 3 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			slow := slowRead(c.own)
			r := newRig(t, nil, slow)
			for takes, want := range map[time.Duration]string{c.limit - moment: "", c.limit + moment: "call.timeout"} {
				ctx, cancel := context.WithTimeout(r.ctx, c.callers)
				_, err := slow.Call(ctx, r, delay{takes})
				cancel()
				r.Equal(envelope.CodeOf(err), want)
			}
		})
	}
}

func TestAReadBackHasTenSecondsAfterTheCalls(t *testing.T) {
	hung := capability.DefineWrite(capability.Spec{ID: "t.hung", Summary: "Hang", Effect: capability.BoundedMutation},
		func(ctx context.Context, wr *capability.Write, _ *world, in delay) (output, error) {
			return capability.Once(ctx, wr, capability.Step[int, output]{
				Name: "hang",
				Send: func(ctx context.Context, _ int) (output, error) { <-ctx.Done(); return output{}, ctx.Err() },
				Find: func(ctx context.Context, _ int) ([]output, error) { return []output{{}}, in.pass(ctx) },
			})
		})
	for takes, want := range map[time.Duration]envelope.Status{10*time.Second - moment: envelope.Succeeded, 10*time.Second + moment: envelope.Uncertain} {
		synctest.Test(t, func(t *testing.T) {
			r, began := newRig(t, nil, hung), time.Now()
			res, _ := hung.Call(r.ctx, r, delay{takes})
			r.Equal(res.Status, want)
			r.Equal(time.Since(began), 30*time.Second+min(takes, 10*time.Second))
		})
	}
}

func TestOnlyAGrantsRateLimitsCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := policy.New(policy.Document{Grants: []policy.Rule{
			{Lanes: []string{"free"}, Capabilities: []string{"t.*"}},
			{Lanes: []string{"dev", policy.UserRole}, Capabilities: []string{"t.*"}, Rate: &policy.Rate{Calls: 2, Per: "1h"}},
		}}, 1)
		r := newRig(t, func(c *engine.Config) { c.Policy = func() *policy.Policy { return p } })
		r.Invoker = r.engine.As(policy.Actor{Kind: policy.Seat, Name: "c", Lane: "free"})
		for range 1000 { // while the clock stands still
			r.NoErr(r.call(read, "", "").Err())
		}
		for _, actor := range []policy.Actor{seat("a"), seat("b"), {Kind: policy.User, Name: "a", Lane: policy.UserRole}} { // each counts by itself
			r.Invoker = r.engine.As(actor)
			r.NoErr(r.call(read, "", "").Err())
			r.NoErr(r.call(write, "", "a").Err())
			res := r.call(read, "", "")
			r.True(res.Status == envelope.Denied && res.Has("policy.rate_limited") && res.Diagnostics[0].Retryable)
		}
		time.Sleep(30*time.Minute - moment)
		r.True(r.call(read, "", "").Has("policy.rate_limited"))
		time.Sleep(2 * moment)
		r.NoErr(r.call(read, "", "").Err())
		r.True(r.call(read, "", "").Has("policy.rate_limited"))
	})
}
