package cases

import (
	"context"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/egress"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/capability/seat/seattest"
	"github.com/mosaicstack/mosaic/capability/transfer"
	"github.com/mosaicstack/mosaic/capability/transfer/transfertest"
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

// fresh gives each call a port of its own, since cases share their options.
func fresh[Port any](open func() Port) mosaictest.Option {
	return mosaictest.WithPorts(capability.Provide(func(context.Context, *capability.Invocation) (Port, error) { return open(), nil }))
}

func transferCases() []mosaictest.Case {
	const someCommit = "3f2a1c9000000000000000000000000000000001"
	remote := fresh(func() transfertest.Fake { return transfertest.Fake{transfertest.Main: someCommit} })
	update := transfer.Update{Ref: "refs/heads/orchestrator/fix", Old: strings.Repeat("0", 40), New: someCommit}
	return []mosaictest.Case{
		mosaictest.NewCase(transfer.Fetch, func(h harness) transfer.FetchInput { return transfer.FetchInput{Repo: h.Repo} },
			func(_ harness, out transfer.Fetched) bool { return out.DefaultBranch == "refs/heads/main" }, remote),
		mosaictest.NewCase(transfer.Push, func(h harness) transfer.PushInput { return transfer.PushInput{Repo: h.Repo, Update: update} },
			func(_ harness, out transfer.Update) bool { return out == update }, remote),
	}
}

// destination is the URL of a server on the loopback. Every harness shares it, so that their results are equal.
var destination = sync.OnceValue(func() string { return httptest.NewServer(nil).URL })

// egressCases use the real network.
func egressCases() []mosaictest.Case {
	grant := func(id, field, value string) mosaictest.Option {
		return mosaictest.WithGrants(policy.Rule{
			Lanes: []string{policy.Orchestrator}, Capabilities: []string{id}, Scope: map[string][]string{field: {value}}, Permits: []policy.Permit{policy.PrivateAddress},
		})
	}
	connected := func(_ harness, out egress.Connected) bool { return "http://"+out.Address == destination() }
	return []mosaictest.Case{
		mosaictest.NewCase(egress.Connect, func(harness) egress.ConnectInput {
			to := netip.MustParseAddrPort(strings.TrimPrefix(destination(), "http://"))
			return egress.ConnectInput{Host: to.Addr().String(), Port: int(to.Port())}
		}, connected, grant(egress.Connect.ID, "host", "127.0.0.1")),
		mosaictest.NewCase(egress.Model, func(h harness) egress.ModelInput {
			h.SetSecret("model-acme", destination(), h.Token)
			return egress.ModelInput{API: "acme"}
		}, connected, grant(egress.Model.ID, "api", "acme")),
	}
}

func sandboxCases() []mosaictest.Case {
	idle := fresh(func() *seattest.Fake { return seattest.NewFake() })
	keeper := fresh(func() *seattest.Fake {
		return seattest.NewFake(seattest.Printing(seat.Boundary{Seat: policy.Implementer}, "one\ntwo"))
	})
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
			is(seat.Running), idle),
		mosaictest.NewCase(seat.Stop, func(h harness) seat.StopInput { return seat.StopInput{SeatInput: implementer(h)} }, is(seat.Stopped), keeper),
		mosaictest.NewCase(seat.List, firstPage, func(h harness, out capability.List[seat.Session]) bool {
			return len(out.Items) == 1 && is(seat.Running)(h, out.Items[0])
		}, keeper),
		mosaictest.NewCase(seat.Logs, func(h harness) seat.LogsInput { return seat.LogsInput{SeatInput: implementer(h), Tail: 1} },
			func(_ harness, out seat.Log) bool { return out.Output == "two\n" }, keeper),
		mosaictest.NewCase(seat.Spec, func(h harness) seat.SpecInput {
			return seat.SpecInput{SeatInput: implementer(h), Command: []string{"echo", "it's"}}
		},
			func(_ harness, out seat.Container) bool { return out.Text() == `podman run echo 'it'\''s'`+"\n" }, keeper),
		mosaictest.NewCase(seat.Check, implementer, func(_ harness, out seat.Checked) bool {
			return len(out.Probes) == 1 && out.Probes[0].Name == policy.Implementer
		}, keeper),
	}
}
