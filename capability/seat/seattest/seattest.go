// Package seattest holds the contract of what runs seats, and a fake that passes it too.
package seattest

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/seat"
)

// Keeper is both ports of the seat capabilities.
type Keeper interface {
	seat.Supervisor
	seat.Inspector
}

// Printing returns a plan whose command prints text and then waits.
func Printing(b seat.Boundary, text string) seat.Plan {
	return seat.Plan{Boundary: b, Options: seat.Options{Size: 1}, Command: []string{"sh", "-c", `echo "$0"; exec cat`, text}}
}

// Fake is a Keeper in memory. Its only program is sh, which prints its last argument and
// waits. It is not safe for concurrent use.
type Fake struct {
	running map[string]bool
	output  map[string]string
}

// NewFake returns a keeper that runs the plans.
func NewFake(plans ...seat.Plan) *Fake {
	f := &Fake{map[string]bool{}, map[string]string{}}
	for _, plan := range plans {
		f.run(plan)
	}
	return f
}

func (f *Fake) run(plan seat.Plan) {
	f.running[plan.Seat], f.output[plan.Seat] = true, plan.Command[len(plan.Command)-1]+"\n\n"
}

// Start implements seat.Supervisor.
func (f *Fake) Start(ctx context.Context, plan seat.Plan) (seat.Session, error) {
	switch {
	case f.running[plan.Seat]:
		return seat.Session{}, seat.AlreadyRunning(plan.Seat)
	case plan.Command[0] != "sh":
		return seat.Session{}, seat.NotRun("the seat has no program " + plan.Command[0])
	}
	f.run(plan)
	return f.Session(ctx, plan.Seat)
}

// Stop implements seat.Supervisor.
func (f *Fake) Stop(_ context.Context, name string, _ time.Duration) error {
	delete(f.running, name)
	return nil
}

// Session implements seat.Supervisor.
func (f *Fake) Session(_ context.Context, name string) (seat.Session, error) {
	if f.running[name] {
		return seat.Session{Seat: name, State: seat.Running}, nil
	}
	return seat.Session{Seat: name, State: seat.Stopped}, nil
}

// Output implements seat.Supervisor.
func (f *Fake) Output(_ context.Context, name string) (string, error) {
	if output, ok := f.output[name]; ok {
		return output, nil
	}
	return "", seat.NeverStarted(name)
}

// Podman implements seat.Inspector.
func (*Fake) Podman(plan seat.Plan) ([]string, error) {
	return append([]string{"podman", "run"}, plan.Command...), nil
}

// Probe implements seat.Inspector. Its one probe has the seat's name.
func (*Fake) Probe(_ context.Context, b seat.Boundary) ([]seat.Probe, error) {
	return []seat.Probe{seat.Judge(b.Seat, false, true)}, nil
}

// Run checks a keeper that has never started the seat of b.
func Run(t *testing.T, k Keeper, b seat.Boundary) {
	t.Run("lifecycle", func(t *testing.T) { lifecycle(t, k, b) })
	t.Run("inspection", func(t *testing.T) { inspection(t, k, b) })
}

func lifecycle(t *testing.T, k seat.Supervisor, b seat.Boundary) {
	is, ctx, plan := is.New(t), t.Context(), Printing(b, "hello")
	t.Cleanup(func() { is.NoErr(k.Stop(context.WithoutCancel(ctx), b.Seat, 0)) }) // it may be repeated
	state := func(session seat.Session, err error) string {
		is.NoErr(err)
		is.Equal(session.Seat, b.Seat)
		return session.State
	}
	shown := func() string {
		output, err := k.Output(ctx, b.Seat)
		is.NoErr(err)
		return strings.TrimSpace(output)
	}
	is.Equal(state(k.Session(ctx, b.Seat)), seat.Stopped)
	_, err := k.Output(ctx, b.Seat)
	is.Equal(envelope.CodeOf(err), "seat.never_started")
	_, err = k.Start(ctx, seat.Plan{Boundary: b, Options: plan.Options, Command: []string{"no-such-program"}})
	is.Equal(envelope.CodeOf(err), "seat.not_run")
	is.True(strings.Contains(err.Error(), "no-such-program"))

	is.Equal(state(k.Start(ctx, plan)), seat.Running)
	_, err = k.Start(ctx, plan)
	is.Equal(envelope.CodeOf(err), "seat.running")
	for end := time.Now().Add(30 * time.Second); shown() == "" && time.Now().Before(end); {
		time.Sleep(10 * time.Millisecond)
	}
	is.NoErr(k.Stop(ctx, b.Seat, time.Second))
	is.Equal(state(k.Session(ctx, b.Seat)), seat.Stopped)
	is.Equal(shown(), "hello") // it outlasts the session
}

func inspection(t *testing.T, k seat.Inspector, b seat.Boundary) {
	is, plan := is.New(t), Printing(b, "it's")
	command, err := k.Podman(plan)
	is.NoErr(err)
	is.Equal(command[:2], []string{"podman", "run"})
	is.Equal(command[len(command)-len(plan.Command):], plan.Command)
	probes, err := k.Probe(t.Context(), b)
	is.NoErr(err)
	is.True(len(probes) > 0 && !slices.ContainsFunc(probes, func(p seat.Probe) bool { return p != seat.Judge(p.Name, false, true) }))
}
