package coord_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/policy"
)

// allowed is the rule of depends_on_policy, worked out afresh.
func allowed(t macp.Task, statuses map[string]string) bool {
	count := func(wanted ...string) (n int) {
		for _, key := range t.DependsOn {
			if slices.Contains(wanted, statuses[key]) {
				n++
			}
		}
		return n
	}
	return map[macp.DependencyPolicy]bool{
		macp.All: count("completed") == len(t.DependsOn), macp.Any: count("completed") > 0 || len(t.DependsOn) == 0,
		macp.AllTerminal: count("completed", "failed", "cancelled") == len(t.DependsOn),
	}[t.DependsOnPolicy]
}

func TestReadinessFollowsThePoliciesThroughAnyChanges(t *testing.T) {
	op, random := newWorld(t), rand.New(rand.NewPCG(7, 7))
	tasks, statuses := make([]macp.Task, 14), map[string]string{}
	for i := range tasks {
		tasks[i] = task(fmt.Sprint("t", i))
		tasks[i].DependsOnPolicy, statuses[tasks[i].ID] = []macp.DependencyPolicy{macp.All, macp.Any, macp.AllTerminal}[i%3], "pending"
		for _, earlier := range random.Perm(i)[:min(i, random.IntN(4))] {
			tasks[i].DependsOn = append(tasks[i].DependsOn, tasks[earlier].ID)
		}
	}
	mission := op.mission(tasks...)
	for range 120 {
		picked, status := tasks[random.IntN(len(tasks))], []string{"completed", "completed", "pending", "pending", "failed", "cancelled"}[random.IntN(6)]
		if status == "completed" && statuses[picked.ID] != status && !allowed(picked, statuses) {
			refused(op, "task.blocked", brain.TaskUpdate, setting(mission+"."+picked.ID, status))
			continue
		}
		must(op, brain.TaskUpdate, setting(mission+"."+picked.ID, status))
		statuses[picked.ID] = status
		var want []string
		for _, each := range tasks {
			if statuses[each.ID] == "pending" && allowed(each, statuses) {
				want = append(want, each.ID)
			}
		}
		op.Equal(op.ready(), want)
	}
}

func TestDependenciesAreCheckedAsTheyChange(t *testing.T) {
	op := newWorld(t)
	mission, other := op.mission(task("a"), task("b", "a")), op.mission(task("x"))
	depend := func(key, on string) brain.TaskUpdateInput {
		return brain.TaskUpdateInput{IDInput: id(mission + "." + key), Work: brain.Work{DependsOn: []string{on}}}
	}
	c := brain.TaskInput{Texts: brain.Texts{Title: "c"}, Mission: mission, Key: "c", Work: brain.Work{DependsOn: []string{"b"}}}
	op.Equal(must(op, brain.TaskCreate, c).State, "blocked")
	refused(op, "task.exists", brain.TaskCreate, c)
	refused(op, "task.cycle", brain.TaskUpdate, depend("a", "c"))
	refused(op, "task.unknown_dependency", brain.TaskUpdate, depend("a", "ghost"))
	refused(op, "task.unknown_dependency", brain.TaskUpdate, depend("a", other+".x"))
	refused(op, "task.depended_on", brain.TaskDelete, id(mission+".b"))
	refused(op, "task.unknown_dependency", brain.TaskUpdate, brain.TaskUpdateInput{IDInput: id(mission + ".c"), RemoveDependency: []string{"ghost"}})
	for range 2 {
		op.Equal(must(op, brain.TaskUpdate, brain.TaskUpdateInput{IDInput: id(mission + ".c"), RemoveDependency: []string{"b"}}).State, "ready")
	}
	must(op, brain.TaskDelete, id(mission+".b"))
	op.Equal(op.ready(), []string{"a", "x", "c"})
}

func TestAnImportIsAllOrNothingAndHappensOnce(t *testing.T) {
	op := newWorld(t)
	refused(op, "task.cycle", coord.MissionImport, importing(task("ok"), task("a", "b"), task("b", "a")))
	refused(op.user("ann"), "policy.denied", coord.MissionImport, importing(task("ok"), gated("last")))
	must(op, coord.MissionImport, importing(task("a")), capability.WithDryRun())
	op.Equal(len(must(op, brain.TaskList, brain.ListInput{}).Items), 0)
	for range 2 {
		must(op, coord.MissionImport, importing(task("a")), capability.WithKey("once"))
	}
	op.Equal(len(must(op, coord.MissionList, coord.ListInput{}).Items), 1)
}

func TestPauseResumeAndCancel(t *testing.T) {
	op := newWorld(t)
	mission := id(op.mission(task("a"), task("b", "a"), task("c", "b")))
	lease := op.claim()
	must(op, coord.MissionPause, mission)
	must(op, coord.TaskComplete, coord.Outcome{LeaseInput: lease})
	op.Equal(op.ready(), nil)
	must(op, coord.MissionResume, mission)
	lease = op.claim()
	refused(op, "mission.unfinished", coord.MissionDelete, mission)
	op.Equal(must(op, coord.MissionCancel, mission).Progress, brain.Progress{Total: 3, Completed: 1, Cancelled: 2})
	refused(op, coord.CodeLeaseLost, coord.TaskComplete, coord.Outcome{LeaseInput: lease})
	refused(op, "mission.cancelled", coord.MissionResume, mission)
	refused(op, "mission.cancelled", brain.TaskUpdate, setting(lease.ID, "pending"))
	must(op, coord.MissionDelete, mission)
	op.Equal(len(must(op, brain.TaskList, brain.ListInput{}).Items), 0)
}

func TestALateCancelLeavesAMissionCompleted(t *testing.T) {
	op := newWorld(t)
	mission := op.mission(task("a"))
	must(op, brain.TaskUpdate, setting(mission+".a", "completed"))
	refused(op, "mission.completed", coord.MissionCancel, id(mission))
}

func TestAMissionSaysWhyNoWorkerTakesATask(t *testing.T) {
	op := newWorld(t)
	for want, placement := range map[string]brain.Placement{"by hand": {}, "at the site hmoe": {Site: "hmoe"}, "task dispatch": {Hold: true}} {
		plan := importing(task("a"), gated("b"))
		plan.Placement = placement
		board := must(op, coord.MissionView, coord.ViewInput{IDInput: id(must(op, coord.MissionImport, plan).ID)})
		op.True(strings.Contains(board.Text(), want))
	}
}

func TestAnEmptyValueErasesNothing(t *testing.T) {
	op := newWorld(t)
	texts, blank := brain.Texts{Title: "Task", Description: "The brief"}, brain.Edits{Description: new(capability.Private("\n"))}
	refused(op, "input.invalid", brain.TaskCreate, brain.TaskInput{Texts: texts, Work: brain.Work{Command: new("")}})
	refused(op, "input.invalid", brain.TaskCreate, brain.TaskInput{Texts: texts, Work: brain.Work{Runtime: new("")}})
	held := id(must(op, brain.TaskCreate, brain.TaskInput{Texts: texts, Placement: brain.Placement{Hold: true}, Work: brain.Work{
		Command: new("make"), Gates: []string{"test"}, DependsOnPolicy: new("any"), MaxAttempts: new(5), TimeoutSeconds: new(9),
	}}).ID)
	before := must(op, brain.TaskView, held).Task.Task
	refused(op, "input.invalid", brain.TaskUpdate, brain.TaskUpdateInput{IDInput: held, Edits: blank})
	refused(op, "input.invalid", brain.ProjectUpdate, brain.UpdateInput{IDInput: id(must(op, brain.ProjectCreate, texts).ID), Edits: blank})
	mission := id(must(op, coord.MissionCreate, coord.CreateInput{Texts: texts}).ID)
	refused(op, "input.invalid", coord.MissionUpdate, coord.UpdateInput{UpdateInput: brain.UpdateInput{IDInput: mission, Edits: blank}})
	must(op, brain.TaskUpdate, brain.TaskUpdateInput{IDInput: held, Work: brain.Work{
		Runtime: new(""), Command: new(""), QualityGates: []macp.Gate{}, DependsOnPolicy: new(""), MaxAttempts: new(0), TimeoutSeconds: new(0),
	}})
	op.Equal(must(op, brain.TaskView, held).Task.Task, before)

	must(op, brain.TaskUpdate, brain.TaskUpdateInput{IDInput: held, Edits: brain.Edits{RemoveDescription: true}, RemoveRuntime: true, RemoveGates: true})
	after := must(op, brain.TaskView, held)
	op.True(after.Description == "" && !after.Runnable())
}

func TestAStreamGoesOnFromTheLatestEvents(t *testing.T) {
	op := newWorld(t)
	op.mission(task("a"))
	lease := op.claim()
	var seen []macp.EventType
	ctx := capability.WithProgress(t.Context(), func(p envelope.Progress) error {
		var e brain.Event
		op.NoErr(json.Unmarshal(p.Item, &e))
		if seen = append(seen, e.Type); len(seen) == 2 {
			return errors.New("enough")
		}
		_, err := coord.TaskComplete.Call(context.WithoutCancel(t.Context()), op, coord.Outcome{LeaseInput: lease})
		return err
	})
	_, _ = coord.EventList.Call(ctx, op, coord.EventsInput{Following: capability.Following{Follow: true}})
	op.Equal(seen, []macp.EventType{macp.TaskAssigned, macp.TaskCompleted})
	op.Equal(len(must(op, coord.EventList, coord.EventsInput{After: new(int64(1))}).Items), 1)
}

func TestAUserGetsNoCommandRun(t *testing.T) {
	op := newWorld(t)
	ann, texts := op.user("ann"), brain.Texts{Title: "Mine"}
	for _, work := range []brain.Work{{Command: new("id")}, {Runtime: new("claude")}, {Gates: []string{"id"}}} {
		refused(ann, "policy.denied", brain.TaskCreate, brain.TaskInput{Texts: texts, Work: work})
	}
	mine := id(must(ann, brain.TaskCreate, brain.TaskInput{Texts: texts}).ID)
	op.Equal(must(ann, brain.TaskUpdate, brain.TaskUpdateInput{IDInput: mine, Work: brain.Work{Runtime: new("pi")}}).State, "undispatched")
	refused(ann, "policy.denied", coord.TaskDispatch, coord.DispatchInput{IDInput: mine})
	refused(ann, "policy.denied", coord.TaskClaim, coord.ClaimInput{})
	op.Equal(op.ready(), nil)

	must(op, coord.TaskDispatch, coord.DispatchInput{IDInput: mine})
	refused(ann, "policy.denied", brain.TaskUpdate, brain.TaskUpdateInput{IDInput: mine, Edits: brain.Edits{Description: new(capability.Private("Now this"))}})
	must(ann, brain.TaskUpdate, setting(mine.ID, "cancelled"))
	refused(ann, "policy.denied", brain.TaskUpdate, setting(mine.ID, "pending"))
}

// seen counts what each list shows.
func (c caller) seen(mission string) []int {
	inMission, _ := brain.TaskList.Call(c.t.Context(), c, brain.ListInput{Mission: mission})
	return []int{
		len(must(c, brain.ProjectList, capability.Page{}).Items), len(must(c, coord.MissionList, coord.ListInput{}).Items),
		len(must(c, brain.TaskList, brain.ListInput{}).Items), len(inMission.Data.Items),
		len(must(c, brain.TaskList, brain.ListInput{Status: "pending"}).Items), len(must(c, brain.TaskList, brain.ListInput{Status: "failed"}).Items),
		len(must(c, coord.EventList, coord.EventsInput{}).Items), len(c.ready()),
	}
}

func TestAnothersRecordIsMissingUntilItIsShared(t *testing.T) {
	op := newWorld(t, policy.Rule{Lanes: []string{policy.UserRole}, Seats: []string{"bob"}, Capabilities: []string{"coord.task.*"}})
	ann, bob, texts := op.user("ann"), op.user("bob"), brain.Texts{Title: "Private"}
	project := must(ann, brain.ProjectCreate, texts).ID
	plan := importing(task("a"), task("b"))
	plan.Project = project
	mission := must(ann, coord.MissionImport, plan).ID
	a, loose := mission+".a", must(ann, brain.TaskCreate, brain.TaskInput{Texts: texts}).ID
	must(ann, brain.TaskUpdate, setting(mission+".b", "failed"))
	must(op, coord.TaskDispatch, coord.DispatchInput{IDInput: id(a)})

	for _, stranger := range []caller{bob, op.seat(policy.Orchestrator)} {
		op.Equal(stranger.seen(mission), make([]int, 8))
		refused(stranger, "project.not_found", brain.ProjectView, id(project))
		refused(stranger, "project.not_found", brain.ProjectUpdate, brain.UpdateInput{IDInput: id(project)})
		refused(stranger, "project.not_found", brain.ProjectDelete, id(project))
		refused(stranger, "project.not_found", brain.TaskCreate, brain.TaskInput{Texts: texts, Project: project})
		refused(stranger, "project.not_found", coord.MissionCreate, coord.CreateInput{Texts: texts, Project: project})
		refused(stranger, "mission.not_found", coord.MissionView, coord.ViewInput{IDInput: id(mission)})
		refused(stranger, "project.not_found", brain.TaskList, brain.ListInput{Project: project})
		refused(stranger, "project.not_found", coord.MissionList, coord.ListInput{Project: project})
		refused(stranger, "mission.not_found", brain.TaskList, brain.ListInput{Mission: mission})
		refused(stranger, "mission.not_found", coord.TaskReady, coord.ReadyInput{QueueInput: coord.QueueInput{Mission: mission}})
		refused(stranger, "mission.not_found", coord.TaskClaim, coord.ClaimInput{QueueInput: coord.QueueInput{Mission: mission}})
		refused(stranger, "task.not_found", coord.EventList, coord.EventsInput{Task: a})
		refused(stranger, "mission.not_found", coord.MissionCancel, id(mission))
		refused(stranger, "mission.not_found", coord.MissionDelete, id(mission))
		refused(stranger, "mission.not_found", brain.TaskCreate, brain.TaskInput{Texts: texts, Mission: mission, Key: "a"})
		refused(stranger, "task.not_found", brain.TaskView, id(a))
		refused(stranger, "task.not_found", brain.TaskUpdate, setting(a, "cancelled"))
		refused(stranger, "task.not_found", brain.TaskDelete, id(a))
		refused(stranger, "task.not_found", coord.TaskDispatch, coord.DispatchInput{IDInput: id(mission)})
		refused(stranger, "task.not_found", coord.TaskHeartbeat, coord.LeaseInput{IDInput: id(a), Lease: "x"})
		refused(stranger, "task.unknown_dependency", brain.TaskCreate, brain.TaskInput{Texts: texts, Work: brain.Work{DependsOn: []string{loose}}})
		refused(stranger, coord.CodeNoneReady, coord.TaskClaim, coord.ClaimInput{})
	}
	op.Equal(ann.seen(mission), []int{1, 1, 3, 2, 2, 1, 1, 1})
	op.Equal(op.as(policy.User, "root", policy.AdminRole).seen(mission), ann.seen(mission))

	must(ann, brain.ProjectUpdate, brain.UpdateInput{IDInput: id(project), Sharing: brain.Sharing{Share: []string{"user:bob"}}})
	op.Equal(bob.seen(mission), []int{1, 1, 2, 2, 1, 1, 1, 1})
	must(ann, brain.TaskView, id(must(bob, brain.TaskCreate, brain.TaskInput{Texts: texts, Mission: mission}).ID))
	refused(bob, "record.not_owner", brain.TaskDelete, id(a))
	refused(bob, "record.not_owner", brain.TaskUpdate, brain.TaskUpdateInput{IDInput: id(a), Sharing: brain.Sharing{Share: []string{"user:eve"}}})
	refused(ann, "project.not_empty", brain.ProjectDelete, id(project))
	unshare := func(actor string) brain.Sharing { return brain.Sharing{Unshare: []string{actor}} }
	refused(ann, "input.invalid", brain.ProjectUpdate, brain.UpdateInput{IDInput: id(project), Sharing: unshare("bob")})
	refused(ann, "share.unknown", brain.ProjectUpdate, brain.UpdateInput{IDInput: id(project), Sharing: unshare("user:bbo")})
	refused(ann, "share.inherited", brain.TaskUpdate, brain.TaskUpdateInput{IDInput: id(a), Sharing: unshare("user:bob")})
	for range 2 {
		must(ann, brain.ProjectUpdate, brain.UpdateInput{IDInput: id(project), Sharing: unshare("user:bob")})
	}
	op.Equal(bob.seen(mission), make([]int, 8))
}

func TestEveryTaskGetsTheMissionsGatesUnlessItIsDoneByHand(t *testing.T) {
	op, file := newWorld(t), importing(macp.Task{ID: "first", Title: "By hand"})
	file.Mission.QualityGates = []macp.Gate{{Command: " "}}
	refused(op, "task.invalid", coord.MissionImport, file) // although no task gets it
	file.Mission.QualityGates[0].Command = "lint"
	in := brain.TaskInput{Texts: brain.Texts{Title: "Later"}, Mission: must(op, coord.MissionImport, file).ID}
	gatesOf := func(task brain.Summary) (commands []string) {
		for _, gate := range must(op, brain.TaskView, id(task.ID)).QualityGates {
			commands = append(commands, gate.Command)
		}
		return commands
	}
	byHand := must(op, brain.TaskCreate, in)
	op.Equal(len(gatesOf(byHand))+len(gatesOf(brain.Summary{ID: in.Mission + ".first"})), 0)
	in.Work = brain.Work{Command: new("make"), Gates: []string{"test"}}
	want := []string{"test", "lint"}
	op.Equal(gatesOf(must(op, brain.TaskCreate, in)), want)
	op.Equal(gatesOf(must(op, brain.TaskUpdate, brain.TaskUpdateInput{IDInput: id(byHand.ID), Work: in.Work})), want)

	in.DependsOn = []string{"frist"}
	_, err := brain.TaskCreate.Call(t.Context(), op, in, capability.WithDryRun())
	op.Equal(envelope.CodeOf(err), "task.unknown_dependency")
}
