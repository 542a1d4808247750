package coord_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/policy"
)

var commitA, commitB = strings.Repeat("a", 40), strings.Repeat("b", 40)

func verdict(lease coord.LeaseInput, gate int, command, commit string, outcome macp.Outcome) coord.ReportInput {
	return coord.ReportInput{LeaseInput: lease, Step: coord.GateEnded, Gate: gate, Result: &macp.GateResult{
		Type: macp.Mechanical, Command: command, Outcome: outcome, Passed: outcome == macp.GatePassed, Revision: macp.Revision{Commit: commit},
	}}
}

func gating(lease coord.LeaseInput, commit string) coord.ReportInput {
	return coord.ReportInput{LeaseInput: lease, Step: coord.Gating, Commit: commit}
}

func TestOnlyEveryGatesPassOnThatCommitCompletes(t *testing.T) {
	op := newWorld(t)
	op.mission(gated("a", "lint", "test"))
	lease := op.claim()
	complete := func(commit string) coord.Outcome { return coord.Outcome{LeaseInput: lease, Commit: commit} }
	refused(op, "task.gated", coord.TaskComplete, complete(commitA))
	refused(op, "input.invalid", coord.TaskReport, verdict(lease, 1, "lint", commitA, macp.GatePassed)) // no commit is named yet

	must(op, coord.TaskReport, gating(lease, commitA))
	refused(op, "input.invalid", coord.TaskReport, verdict(lease, 1, "true", commitA, macp.GatePassed)) // another gate's
	refused(op, "input.invalid", coord.TaskReport, verdict(lease, 1, "lint", commitB, macp.GatePassed)) // another commit's
	refused(op, "input.invalid", coord.TaskReport, verdict(lease, 2, "test", commitA, macp.GatePassed)) // out of turn
	must(op, coord.TaskReport, verdict(lease, 1, "lint", commitA, macp.GatePassed))
	must(op, coord.TaskReport, verdict(lease, 1, "lint", commitA, macp.GatePassed)) // a repeat is not the second gate
	refused(op, "task.gated", coord.TaskComplete, complete(commitA))
	must(op, coord.TaskReport, verdict(lease, 2, "test", commitA, macp.GateFailed))
	must(op, coord.TaskReport, verdict(lease, 2, "test", commitA, macp.GatePassed)) // a verdict stands
	refused(op, "task.gated", coord.TaskComplete, complete(commitA))

	must(op, coord.TaskReport, gating(lease, commitB))
	refused(op, "task.gated", coord.TaskComplete, complete(commitB))
	must(op, coord.TaskReport, verdict(lease, 1, "lint", commitB, macp.GatePassed))
	must(op, coord.TaskReport, verdict(lease, 2, "test", commitB, macp.GatePassed))
	refused(op, "task.gated", coord.TaskComplete, complete(commitA))
	op.Equal(must(op, coord.TaskComplete, complete(commitB)).Status, macp.Completed)
	events := len(op.story(lease.ID))
	must(op, coord.TaskComplete, complete(commitB))
	op.Equal(len(op.story(lease.ID)), events) // it completes once
	refused(op, coord.CodeLeaseLost, coord.TaskFail, failing(lease))
}

func TestAnAgentsWordCompletesNoGatedTask(t *testing.T) {
	op := newWorld(t,
		policy.Rule{Lanes: []string{"wide"}, Capabilities: []string{"coord.*", "brain.*"}},
		policy.Rule{Lanes: []string{"judge"}, Capabilities: []string{"coord.*", "coord.task.report"}})
	op.mission(gated("a", "test"), gated("b", "test"))
	agent := op.seat("wide")
	refused(agent, coord.CodeNoneReady, coord.TaskClaim, coord.ClaimInput{})
	lease := op.claim()
	refused(agent, "policy.denied", coord.TaskReport, gating(lease, commitA))
	refused(agent, coord.CodeLeaseLost, coord.TaskComplete, coord.Outcome{LeaseInput: lease}) // knowing the token is not enough
	for _, by := range []caller{agent, op} {
		refused(by, "task.gated", brain.TaskUpdate, setting(lease.ID, "completed"))
		refused(by, "task.gates_fixed", brain.TaskUpdate, brain.TaskUpdateInput{IDInput: id(lease.ID), Work: brain.Work{Gates: []string{"true"}}})
	}
	refused(op, "task.gates_fixed", brain.TaskUpdate, brain.TaskUpdateInput{IDInput: id(strings.TrimSuffix(lease.ID, "a") + "b"), RemoveGates: true}) // not yet claimed
	held := importing(gated("c", "test"))
	held.Hold = true
	both := setting(must(op, coord.MissionImport, held).ID+".c", "completed")
	both.RemoveGates = true
	refused(op, "task.gated", brain.TaskUpdate, both)

	judge := op.seat("judge")
	own := leaseOf(must(judge, coord.TaskClaim, coord.ClaimInput{Seat: "judge"}))
	refused(judge, "task.own_work", coord.TaskReport, gating(own, commitA))
}

func TestALostLeaseCannotComplete(t *testing.T) {
	op := newWorld(t)
	op.mission(task("a"))
	first := must(op, coord.TaskClaim, coord.ClaimInput{Term: 100 * time.Millisecond})
	time.Sleep(time.Until(first.ExpiresAt))
	refused(op, coord.CodeLeaseLost, coord.TaskHeartbeat, leaseOf(first)) // even before the sweep
	op.NoErr(op.hurry(first.ID, nil))
	second := must(op, coord.TaskClaim, coord.ClaimInput{})
	op.Equal(second.Attempt, 1) // a lost worker costs no attempt
	refused(op, coord.CodeLeaseLost, coord.TaskComplete, coord.Outcome{LeaseInput: leaseOf(first)})
	op.True(must(op, coord.TaskHeartbeat, leaseOf(second)).ExpiresAt.After(second.ExpiresAt))
	must(op, coord.TaskComplete, coord.Outcome{LeaseInput: leaseOf(second)})
	op.Equal(op.story(first.ID), []macp.EventType{macp.TaskAssigned, macp.TaskRetryScheduled, macp.TaskAssigned, macp.TaskCompleted})
}

func TestATaskThatKeepsLosingItsWorkerIsEscalated(t *testing.T) {
	op, mail := newWorld(t), new(post)
	a := op.mission(task("a")) + ".a"
	for range 10 {
		op.NoErr(op.hurry(op.claim().ID, mail))
	}
	op.Equal(must(op, brain.TaskView, id(a)).Status, macp.Escalated)
	op.Equal(mail.to, "operator")
}

func TestRetriesBackOffAndThenEscalateOnce(t *testing.T) {
	op, mail := newWorld(t), &post{down: true}
	mission := op.seat(policy.Orchestrator).mission(task("a"), task("b", "a"))
	a := mission + ".a"
	for _, pause := range []time.Duration{time.Second, 2 * time.Second} {
		failed := must(op, coord.TaskFail, failing(op.claim()))
		op.Equal(failed.DueAt.Sub(failed.UpdatedAt), pause)
		op.Equal(op.ready(), nil)
		op.NoErr(op.hurry(a, mail))
	}
	op.Equal(must(op, coord.TaskFail, failing(op.claim())).Status, macp.Escalated)
	op.True(op.hurry(a, mail) != nil)
	mail.down = false
	op.NoErr(op.hurry(a, mail))
	op.True(must(op, brain.TaskView, id(a)).DueAt.IsZero()) // nothing is left to send
	op.Equal(fmt.Sprint(len(mail.keys), " ", mail.to), "1 orchestrator")
	op.Equal(op.story(a)[6:], []macp.EventType{macp.TaskAssigned, macp.TaskFailed, macp.TaskEscalated})

	board := must(op, coord.MissionView, coord.ViewInput{IDInput: id(mission)})
	op.Equal(board.Status, brain.Stalled)
	op.True(strings.Contains(board.Text(), "waits for a (escalated)"))
	refused(op, "mission.not_completed", coord.MissionView, coord.ViewInput{IDInput: id(mission), Patience: time.Minute})
	must(op, brain.TaskUpdate, setting(a, "pending"))
	op.Equal(must(op, coord.TaskClaim, coord.ClaimInput{}).Attempt, 1)
}

func TestRacingClaimsNeverShareATask(t *testing.T) {
	op := newWorld(t)
	var tasks []macp.Task
	for i := range 40 {
		tasks = append(tasks, task(fmt.Sprint("t", i)))
	}
	op.mission(tasks...)
	var mu sync.Mutex
	var wg sync.WaitGroup
	claims := map[string]int{}
	for i := range 64 {
		wg.Go(func() {
			res, _ := coord.TaskClaim.Call(t.Context(), op, coord.ClaimInput{}, capability.WithKey(fmt.Sprint("k", i)))
			mu.Lock()
			defer mu.Unlock()
			claims[res.Data.ID]++
		})
	}
	wg.Wait()
	op.Equal(len(claims), 41)
	op.Equal(claims[""], 24)
}

func TestAWaiterIsWokenByTheCompletionThatReadiesATask(t *testing.T) {
	op := newWorld(t)
	op.mission(task("a"), task("b", "a"))
	lease, woken := op.claim(), make(chan []brain.Summary)
	go func() {
		res, _ := coord.TaskReady.Call(t.Context(), op, coord.ReadyInput{Patience: time.Minute})
		woken <- res.Data.Items
	}()
	time.Sleep(20 * time.Millisecond)
	must(op, coord.TaskComplete, coord.Outcome{LeaseInput: lease})
	op.Equal(len(<-woken), 1)
}

func TestOnlyASitesOwnOrchestratorDispatchesToIt(t *testing.T) {
	op := newWorld(t,
		policy.Rule{Lanes: []string{"usc"}, Capabilities: []string{"coord.mission.*", "brain.*"}},
		policy.Rule{Lanes: []string{"usc"}, Capabilities: []string{brain.DispatchID}, Scope: map[string][]string{"site": {"usc"}}})
	at := func(site string) coord.ImportInput { in := importing(gated("a")); in.Site = site; return in }
	home, usc := op.seat(policy.Orchestrator), op.seat("usc")
	ours, theirs := must(home, coord.MissionImport, at("Home")).ID, must(usc, coord.MissionImport, at("usc")).ID
	refused(home, "policy.denied", coord.MissionImport, at("usc"))
	refused(usc, "policy.denied", coord.MissionImport, at(""))
	refused(usc, "policy.denied", brain.TaskUpdate, brain.TaskUpdateInput{IDInput: id(ours + ".a"), Work: brain.Work{Command: new("other")}})
	refused(home, "policy.denied", coord.TaskDispatch, coord.DispatchInput{IDInput: id(theirs)})
	op.Equal(op.claim().ID, ours+".a")
	refused(op, coord.CodeNoneReady, coord.TaskClaim, coord.ClaimInput{})
	op.Equal(must(op, coord.TaskClaim, coord.ClaimInput{QueueInput: coord.QueueInput{SiteInput: coord.SiteInput{Site: "usc"}}}).ID, theirs+".a")
}
