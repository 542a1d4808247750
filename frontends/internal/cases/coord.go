package cases

import (
	"context"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func coordCases() []mosaictest.Case {
	return slices.Concat(projectCases(), taskCases(), missionCases(), dispatchCases())
}

// orchestrate makes a call that prepares or checks a case.
func orchestrate[In, Out any](h harness, c capability.Capability[In, Out], in In) Out {
	res, _ := c.Call(context.Background(), h.As(policy.Orchestrator), in)
	return res.Data
}

func planTexts(harness) brain.Texts { return brain.Texts{Title: "Widgets", Description: note} }

var retitle = brain.Edits{Title: new("Gadgets")}

func isDeleted(_ harness, out brain.Deleted) bool { return out.Deleted && out.ID != "" }

func projectCases() []mosaictest.Case {
	project := func(h harness) brain.IDInput {
		return brain.IDInput{ID: orchestrate(h, brain.ProjectCreate, planTexts(h)).ID}
	}
	return []mosaictest.Case{
		mosaictest.NewCase(brain.ProjectCreate, planTexts, func(_ harness, out brain.Project) bool {
			return out.Owner == "seat:orchestrator" && out.Description == ""
		}),
		mosaictest.NewCase(brain.ProjectList, func(h harness) capability.Page { project(h); return capability.Page{} },
			func(_ harness, out capability.List[brain.Project]) bool { return len(out.Items) == 1 }),
		mosaictest.NewCase(brain.ProjectView, project, func(_ harness, out brain.Project) bool { return out.Description == string(note) }),
		mosaictest.NewCase(brain.ProjectUpdate, func(h harness) brain.UpdateInput { return brain.UpdateInput{IDInput: project(h), Edits: retitle} },
			func(_ harness, out brain.Project) bool { return out.Title == "Gadgets" }),
		mosaictest.NewCase(brain.ProjectDelete, project, isDeleted),
	}
}

func taskCases() []mosaictest.Case {
	input := func(h harness) brain.TaskInput {
		return brain.TaskInput{Texts: planTexts(h), Work: brain.Work{Command: new("make"), Gates: []string{"make test"}}}
	}
	task := func(h harness) brain.IDInput { return brain.IDInput{ID: orchestrate(h, brain.TaskCreate, input(h)).ID} }
	return []mosaictest.Case{
		mosaictest.NewCase(brain.TaskCreate, input, func(_ harness, out brain.Summary) bool { return out.State == "ready" }),
		mosaictest.NewCase(brain.TaskList, func(h harness) brain.ListInput { task(h); return brain.ListInput{Status: "pending"} },
			func(_ harness, out capability.List[brain.Summary]) bool { return len(out.Items) == 1 }),
		mosaictest.NewCase(brain.TaskView, task, func(_ harness, out brain.Detail) bool {
			return out.Description == string(note) && len(out.QualityGates) == 1
		}),
		mosaictest.NewCase(brain.TaskUpdate, func(h harness) brain.TaskUpdateInput { return brain.TaskUpdateInput{IDInput: task(h), Edits: retitle} },
			func(_ harness, out brain.Summary) bool { return out.Title == "Gadgets" }),
		mosaictest.NewCase(brain.TaskDelete, task, isDeleted),
	}
}

func twoTasks(harness) coord.ImportInput {
	return coord.ImportInput{Mission: coord.MissionFile{Title: "Ship", Tasks: []macp.Task{{ID: "a", Title: "A"}, {ID: "b", Title: "B", DependsOn: []string{"a"}}}}}
}

func importedMission(h harness) brain.IDInput {
	return brain.IDInput{ID: orchestrate(h, coord.MissionImport, twoTasks(h)).ID}
}

func missionCases() []mosaictest.Case {
	is := func(status brain.MissionStatus) func(harness, brain.Mission) bool {
		return func(_ harness, out brain.Mission) bool { return out.Status == status }
	}
	after := func(c capability.Capability[brain.IDInput, brain.Mission]) func(harness) brain.IDInput {
		return func(h harness) brain.IDInput { id := importedMission(h); orchestrate(h, c, id); return id }
	}
	return []mosaictest.Case{
		mosaictest.NewCase(coord.MissionCreate, func(h harness) coord.CreateInput { return coord.CreateInput{Texts: planTexts(h)} }, is(brain.Active)),
		mosaictest.NewCase(coord.MissionImport, twoTasks, func(_ harness, out brain.Mission) bool {
			return out.Progress == brain.Progress{Total: 2, Pending: 1, Blocked: 1}
		}),
		mosaictest.NewCase(coord.MissionList, func(h harness) coord.ListInput { importedMission(h); return coord.ListInput{} },
			func(_ harness, out capability.List[brain.Mission]) bool {
				return len(out.Items) == 1 && out.Items[0].Progress.Total == 2
			}),
		mosaictest.NewCase(coord.MissionView, func(h harness) coord.ViewInput { return coord.ViewInput{IDInput: importedMission(h)} },
			func(_ harness, out coord.Board) bool {
				return len(out.Tasks) == 2 && slices.Equal(out.Tasks[1].BlockedBy, []string{"a"})
			}),
		mosaictest.NewCase(coord.MissionUpdate, func(h harness) coord.UpdateInput {
			return coord.UpdateInput{UpdateInput: brain.UpdateInput{IDInput: importedMission(h), Edits: retitle}}
		}, func(_ harness, out brain.Mission) bool { return out.Title == "Gadgets" }),
		mosaictest.NewCase(coord.MissionPause, importedMission, is(brain.Paused)),
		mosaictest.NewCase(coord.MissionResume, after(coord.MissionPause), is(brain.Active)),
		mosaictest.NewCase(coord.MissionCancel, importedMission, is(brain.Cancelled)),
		mosaictest.NewCase(coord.MissionDelete, after(coord.MissionCancel), isDeleted),
	}
}

func dispatchCases() []mosaictest.Case {
	lease := func(h harness) coord.LeaseInput {
		importedMission(h)
		claim := orchestrate(h, coord.TaskClaim, coord.ClaimInput{})
		return coord.LeaseInput{IDInput: brain.IDInput{ID: claim.ID}, Lease: claim.Lease}
	}
	isClaim := func(_ harness, out coord.Claim) bool { return out.Title == "A" && out.Lease != "" }
	worker := mosaictest.WithGrants(policy.Rule{Lanes: []string{policy.Orchestrator}, Capabilities: []string{coord.TaskReport.ID}})
	return []mosaictest.Case{
		mosaictest.NewCase(coord.TaskDispatch, func(h harness) coord.DispatchInput {
			held := twoTasks(h)
			held.Hold = true
			return coord.DispatchInput{IDInput: brain.IDInput{ID: orchestrate(h, coord.MissionImport, held).ID}}
		}, func(_ harness, out coord.Dispatched) bool { return out.Tasks == 2 }),
		mosaictest.NewCase(coord.TaskReady, func(h harness) coord.ReadyInput { importedMission(h); return coord.ReadyInput{} },
			func(_ harness, out capability.List[brain.Summary]) bool {
				return len(out.Items) == 1 && out.Items[0].Title == "A"
			}),
		mosaictest.NewCase(coord.TaskClaim, func(h harness) coord.ClaimInput { importedMission(h); return coord.ClaimInput{} }, isClaim),
		mosaictest.NewCase(coord.TaskHeartbeat, lease, isClaim),
		mosaictest.NewCase(coord.TaskReport, func(h harness) coord.ReportInput { return coord.ReportInput{LeaseInput: lease(h), Step: coord.Started} }, isClaim, worker),
		mosaictest.NewCase(coord.TaskComplete, func(h harness) coord.Outcome { return coord.Outcome{LeaseInput: lease(h), Output: note} },
			func(_ harness, out brain.Summary) bool { return out.Status == macp.Completed }),
		mosaictest.NewCase(coord.TaskFail, func(h harness) coord.FailInput {
			return coord.FailInput{Outcome: coord.Outcome{LeaseInput: lease(h)}, Reason: "No luck"}
		}, func(_ harness, out brain.Summary) bool { return out.State == "retrying" && out.Failures == 1 }),
		mosaictest.NewCase(coord.EventList, func(harness) coord.EventsInput { return coord.EventsInput{Task: "t-1"} },
			func(_ harness, out capability.List[brain.Event]) bool {
				return len(out.Items) == 1 && out.Items[0].TaskID == "t-1"
			}, mosaictest.WithPorts(capability.Supply(brain.Desk{Store: stubStory{}}))),
	}
}

// stubStory has one event for every task. A real event's random id would differ from door to door.
type stubStory struct {
	brain.Store
	brain.Book
	brain.Shelf[brain.Event]
}

func (s stubStory) Read(context.Context) brain.Book { return s }

func (s stubStory) Events() brain.Shelf[brain.Event] { return s }

func (stubStory) List(f brain.Filter) ([]brain.Event, error) {
	return []brain.Event{{Sequence: 1, Event: macp.Event{Type: macp.TaskAssigned, TaskID: f.ID}}}, nil
}
