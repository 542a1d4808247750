package cases

import (
	"context"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/egress"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/capability/transfer"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func seatCases() []mosaictest.Case {
	return slices.Concat(approvalCases(), transferCases(), egressCases(), sandboxCases())
}

func approvalCases() []mosaictest.Case {
	gated := mosaictest.WithGrants(policy.Rule{Lanes: []string{policy.Orchestrator}, Capabilities: []string{git.IssueComment.ID}, Approval: true})
	ask := func(h harness) approval.IDInput {
		res, _ := git.IssueComment.Call(context.Background(), h.As(policy.Orchestrator), comment(h))
		return approval.IDInput{ID: approval.IDOf(res)}
	}
	answer := func(h harness) approval.AnswerInput { return approval.AnswerInput{IDInput: ask(h)} }
	is := func(state approval.State) func(harness, approval.Request) bool {
		return func(_ harness, out approval.Request) bool { return out.State == state && out.DecidedBy != "" }
	}
	return []mosaictest.Case{
		mosaictest.NewCase(approval.List, func(h harness) approval.ListInput { ask(h); return approval.ListInput{} },
			func(_ harness, out capability.List[approval.Request]) bool { return len(out.Items) == 1 }, gated),
		mosaictest.NewCase(approval.View, ask, func(_ harness, out approval.Detail) bool {
			return len(out.Inputs) == 1 && out.Inputs[0].Content == string(note)
		}, gated),
		mosaictest.NewCase(approval.Wait, func(h harness) approval.WaitInput {
			in := answer(h)
			_, _ = approval.Approve.Call(context.Background(), h.As(mosaictest.Operator), in)
			return approval.WaitInput{IDInput: in.IDInput}
		}, is(approval.Approved), gated),
		mosaictest.NewCase(approval.Approve, answer, is(approval.Approved), gated),
		mosaictest.NewCase(approval.Reject, answer, is(approval.Rejected), gated),
	}
}

// The stubs below stand for what needs git's server, a network, bubblewrap and tmux. They
// let the controls reach each handler; the daemon's and the end-to-end tests use the real things.

const someCommit = "3f2a1c9000000000000000000000000000000001"

type stubRemote struct{}

func (stubRemote) Lookup(context.Context, string, string) (transfer.Ref, error) {
	return transfer.Ref{SHA: someCommit, Target: "refs/heads/main"}, nil
}

func (stubRemote) Ask(context.Context, string, transfer.Query) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader("0000")), nil
}

func (stubRemote) Receive(_ context.Context, _ string, updates []transfer.Update, _ transfer.Pack) (transfer.Report, error) {
	return transfer.Report{Refusals: map[string]string{updates[0].Ref: ""}}, nil
}

func transferCases() []mosaictest.Case {
	remote := mosaictest.WithPorts(capability.Supply(stubRemote{}))
	update := transfer.Update{Ref: "refs/heads/orchestrator/fix", Old: strings.Repeat("0", 40), New: someCommit}
	return []mosaictest.Case{
		mosaictest.NewCase(transfer.Fetch, func(h harness) transfer.FetchInput { return transfer.FetchInput{Repo: h.Repo} },
			func(_ harness, out transfer.Fetched) bool { return out.DefaultBranch == "refs/heads/main" }, remote),
		mosaictest.NewCase(transfer.Push, func(h harness) transfer.PushInput { return transfer.PushInput{Repo: h.Repo, Update: update} },
			func(_ harness, out transfer.Update) bool { return out == update }, remote),
	}
}

type stubNetwork struct{}

func (stubNetwork) Resolve(context.Context, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
}

func (stubNetwork) Dial(context.Context, netip.AddrPort) (net.Conn, error) {
	conn, other := net.Pipe()
	return conn, other.Close()
}

func egressCases() []mosaictest.Case {
	network := mosaictest.WithPorts(capability.Supply(stubNetwork{}))
	grant := func(id, field, value string) mosaictest.Option {
		return mosaictest.WithGrants(policy.Rule{
			Lanes: []string{policy.Orchestrator}, Capabilities: []string{id}, Scope: map[string][]string{field: {value}}, Permits: []policy.Permit{policy.PrivateAddress},
		})
	}
	connected := func(_ harness, out egress.Connected) bool { return out.Address == "127.0.0.1:443" }
	return []mosaictest.Case{
		mosaictest.NewCase(egress.Connect, func(harness) egress.ConnectInput { return egress.ConnectInput{Host: "pkg.example.test"} },
			connected, network, grant(egress.Connect.ID, "host", "*.example.test")),
		mosaictest.NewCase(egress.Model, func(h harness) egress.ModelInput {
			h.SetSecret("model-acme", "https://models.example.test", h.Token)
			return egress.ModelInput{API: "acme"}
		}, connected, network, grant(egress.Model.ID, "api", "acme")),
	}
}

type stubKeeper struct{}

func (k stubKeeper) Start(ctx context.Context, plan seat.Plan) (seat.Session, error) {
	return k.Session(ctx, plan.Seat)
}

func (stubKeeper) Stop(context.Context, string, time.Duration) error { return nil }

func (stubKeeper) Session(_ context.Context, name string) (seat.Session, error) {
	return seat.Session{Seat: name, State: seat.Running}, nil
}

func (stubKeeper) Output(context.Context, string) (string, error) { return "one\ntwo\n\n\n", nil }

func (stubKeeper) Podman(plan seat.Plan) ([]string, error) { return plan.Command, nil }

func (stubKeeper) Probe(_ context.Context, b seat.Boundary) ([]seat.Probe, error) {
	return []seat.Probe{seat.Judge(b.Seat, false, true)}, nil
}

func sandboxCases() []mosaictest.Case {
	keeper := mosaictest.WithPorts(capability.Supply(stubKeeper{}))
	is := func(state string) func(harness, seat.Session) bool {
		return func(_ harness, out seat.Session) bool { return out.Seat == policy.Implementer && out.State == state }
	}
	return []mosaictest.Case{
		mosaictest.NewCase(seat.View, implementer, func(h harness, out seat.Boundary) bool {
			return out.Forges[mosaictest.Instance] == h.Forge.URL && slices.Contains(out.Private, string(h.Daemon.State))
		}),
		mosaictest.NewCase(seat.Start, func(h harness) seat.StartInput {
			return seat.StartInput{SeatInput: implementer(h), Command: []string{"sh"}}
		},
			is(seat.Running), keeper),
		mosaictest.NewCase(seat.Stop, func(h harness) seat.StopInput { return seat.StopInput{SeatInput: implementer(h)} }, is(seat.Stopped), keeper),
		mosaictest.NewCase(seat.List, firstPage, func(h harness, out capability.List[seat.Session]) bool {
			return len(out.Items) == 1 && is(seat.Running)(h, out.Items[0])
		}, keeper),
		mosaictest.NewCase(seat.Logs, func(h harness) seat.LogsInput { return seat.LogsInput{SeatInput: implementer(h), Lines: 1} },
			func(_ harness, out seat.Log) bool { return out.Output == "two\n" }, keeper),
		mosaictest.NewCase(seat.Spec, func(h harness) seat.SpecInput {
			return seat.SpecInput{SeatInput: implementer(h), Command: []string{"echo", "it's"}}
		},
			func(_ harness, out seat.Container) bool { return out.Text() == `echo 'it'\''s'`+"\n" }, keeper),
		mosaictest.NewCase(seat.Check, implementer, func(_ harness, out seat.Checked) bool {
			return len(out.Probes) == 1 && out.Probes[0].Name == policy.Implementer
		}, keeper),
	}
}
