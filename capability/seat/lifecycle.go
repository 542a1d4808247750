package seat

import (
	"context"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/policy"
)

// The states of a Session.
const (
	Running = "running"
	Exited  = "exited"
	Stopped = "stopped"
)

// Session is what mosaicd runs for a seat.
type Session struct {
	Seat  string `json:"seat" view:"column"`
	State string `json:"state" view:"column"`
	// ExitCode is null unless the state is Exited.
	ExitCode  *int      `json:"exitCode" view:"column"`
	StartedAt time.Time `json:"startedAt,omitzero" view:"column"`
	// Terminal is the socket of the seat's own tmux server. The seat cannot see it.
	Terminal string `json:"terminal,omitzero" view:"flex"`
}

// Supervisor keeps commands running in seats, beyond the life of its own process.
type Supervisor interface {
	// Start returns once the command runs in its sandbox, or [AlreadyRunning] or [NotRun].
	Start(ctx context.Context, plan Plan) (Session, error)
	// Stop asks the command to end, and after grace ends it. It may be repeated.
	Stop(ctx context.Context, seat string, grace time.Duration) error
	// Session returns a seat's session, which is Stopped if it has none.
	Session(ctx context.Context, seat string) (Session, error)
	// Output returns what the seat's terminal shows, or showed when it was stopped.
	Output(ctx context.Context, seat string) (string, error)
}

// AlreadyRunning is the error for a second start.
func AlreadyRunning(seat string) error {
	return envelope.Failed.New("seat.running", "the seat %s is running already; see `mosaic seat attach %[1]s` or `mosaic seat stop %[1]s`", seat)
}

// NotRun is the error for a command that its sandbox could not start.
func NotRun(why string) error {
	return envelope.Failed.New("seat.not_run", "the command did not start: %s", why)
}

// NeverStarted is the error for the output of a seat that has had no session.
func NeverStarted(seat string) error {
	return envelope.Failed.New("seat.never_started", "mosaicd has no output of the seat %s; start it with `mosaic seat start`", seat)
}

// StartInput is a command to run in a seat.
type StartInput struct {
	identity.SeatInput
	Command []string `json:"command" role:"argument,positional" validate:"required" help:"The program and its arguments, after --"`
	Options
}

// Start runs a command in a seat, in the background.
var Start = capability.Define(capability.Spec{
	ID: "seat.start", Summary: "Start a command in a seat, in a terminal of its own",
	Description: "It runs as mosaicd's user, and outlives a restart of mosaicd. To run one in your own terminal, use `mosaic seat run`.",
	Examples:    []string{`mosaic seat start dev-1 --workspace "$PWD/work" -- bash`},
	Effect:      capability.PrivilegedMutation, Idempotency: capability.ProviderNative, Access: policy.Operators, NotATool: true,
}, func(ctx context.Context, supervisor Supervisor, in StartInput) (Session, error) {
	plan, err := planOf(ctx, in.Seat, in.Options, in.Command)
	if err != nil {
		return Session{}, err
	}
	return supervisor.Start(ctx, plan)
})

// StopInput names a seat to stop.
type StopInput struct {
	identity.SeatInput
	Grace time.Duration `json:"grace" role:"argument" default:"5s" validate:"max=2m" help:"How long the command has between SIGTERM and its end"`
}

// Wait implements capability.Waiter.
func (in StopInput) Wait() time.Duration { return in.Grace }

// Stop ends what Start started.
var Stop = capability.Define(capability.Spec{
	ID: "seat.stop", Summary: "Stop a seat's command and everything that it started",
	Description: "Its workspace and its output are kept; its home is not.",
	Examples:    []string{"mosaic seat stop dev-1"},
	Effect:      capability.PrivilegedMutation, Idempotency: capability.ProviderNative, Access: policy.Operators, Destructive: true,
}, func(ctx context.Context, supervisor Supervisor, in StopInput) (Session, error) {
	if err := known(ctx, in.Seat); err != nil {
		return Session{}, err
	}
	return Session{Seat: in.Seat, State: Stopped}, supervisor.Stop(ctx, in.Seat, in.Grace)
})

func known(ctx context.Context, name string) error {
	desk, err := capability.Open[Desk](ctx, capability.Current(ctx))
	if err == nil {
		_, err = identity.Find(desk.Roster, name)
	}
	return err
}

// List lists each seat's session.
var List = capability.Define(capability.Spec{
	ID: "seat.list", Summary: "List the seats, and whether mosaicd runs a command in each", Examples: []string{"mosaic seat list"},
	Effect: capability.Read, Access: policy.Operators,
}, func(ctx context.Context, desk Desk, page capability.Page) (capability.List[Session], error) {
	seats := capability.Paged(desk.Roster.Seats(), page)
	list := capability.List[Session]{Items: make([]Session, len(seats.Items)), Total: seats.Total, Truncated: seats.Truncated}
	supervisor, err := capability.Open[Supervisor](ctx, capability.Current(ctx))
	for i := 0; i < len(seats.Items) && err == nil; i++ {
		list.Items[i], err = supervisor.Session(ctx, seats.Items[i].Name)
	}
	return list, err
})

// LogsInput names a seat, and how much of its output is wanted.
type LogsInput struct {
	identity.SeatInput
	Tail int `json:"tail" role:"argument" default:"200" validate:"min=1" help:"How many of the last lines; 10,000 are kept"`
}

// Log is the end of a seat's output.
type Log struct {
	Output string `json:"output"`
}

// Text implements capability.Texter.
func (l Log) Text() string { return l.Output }

// Logs shows a seat's output.
var Logs = capability.Define(capability.Spec{
	ID: "seat.logs", Summary: "Show what a started seat has printed", Examples: []string{"mosaic seat logs dev-1 --tail 50"},
	Effect: capability.Read, Access: policy.Operators,
}, func(ctx context.Context, supervisor Supervisor, in LogsInput) (Log, error) {
	if err := known(ctx, in.Seat); err != nil {
		return Log{}, err
	}
	output, err := supervisor.Output(ctx, in.Seat)
	if output = strings.TrimRight(output, " \n"); output == "" {
		return Log{}, err
	}
	lines := strings.Split(output, "\n")
	return Log{strings.Join(lines[max(len(lines)-in.Tail, 0):], "\n") + "\n"}, err
})
