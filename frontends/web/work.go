package web

import (
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// latestEvents is how much of a story a page tells.
var latestEvents = capability.Page{Limit: 20}

type missions struct {
	Missions capability.List[brain.Mission]
	Projects *reading[capability.List[brain.Project]]
}

func loadMissions(v *visit) (m missions, err error) {
	m.Projects = read(v, brain.ProjectList, capability.Page{Limit: longestPage})
	m.Missions, err = need(v, coord.MissionList, coord.ListInput{Page: v.pageOf(fewMissions)})
	return m, err
}

// fewMissions is the first page of missions, each of which has its tasks counted.
const fewMissions = 10

// ProjectOptions are for a form's choice of project.
func (m missions) ProjectOptions() []option {
	options := []option{}
	for _, p := range m.Projects.Data.Items {
		options = append(options, option{p.ID, p.Title})
	}
	return options
}

type mission struct {
	*brain.Mission
	Board  board
	Events *reading[capability.List[brain.Event]]
}

func loadMission(v *visit) (m mission, err error) {
	id := v.r.PathValue("id")
	m.Events = read(v, coord.EventList, coord.EventsInput{Mission: id, Page: latestEvents})
	m.Board, err = readBoard(v, coord.ColumnsInput{Mission: id})
	m.Mission = m.Board.Mission
	return m, err
}

// Held reports whether a task waits to be dispatched.
func (m mission) Held() bool {
	return slices.ContainsFunc(m.Board.tasks(), func(t brain.Summary) bool { return t.Status == macp.Pending && t.Site == "" })
}

func loadProjects(v *visit) (capability.List[brain.Project], error) {
	return need(v, brain.ProjectList, v.page())
}

type project struct {
	brain.Project
	Missions *reading[capability.List[brain.Mission]]
	Board    board
}

func loadProject(v *visit) (p project, err error) {
	id := v.r.PathValue("id")
	own := read(v, brain.ProjectView, brain.IDInput{ID: id})
	p.Missions = read(v, coord.MissionList, coord.ListInput{Project: id, Page: v.pageOf(fewMissions)})
	p.Board, err = readBoard(v, coord.ColumnsInput{Project: id})
	if v.reads.Wait(); own.Problem != nil {
		return p, own.Problem
	}
	p.Project = own.Data
	return p, err
}

// tasks is the board of all tasks or, with a status, a list of those that have it.
type tasks struct {
	Board board
	List  capability.List[brain.Summary]
}

func loadTasks(v *visit) (t tasks, err error) {
	if v.Query.Get("status") == "" {
		t.Board, err = readBoard(v, coord.ColumnsInput{})
	} else {
		t.List, err = need(v, brain.TaskList, brain.ListInput{Page: v.page()}, v.queried(brain.TaskList, "status", "mission", "project"))
	}
	return t, err
}

type task struct {
	brain.Detail
	Events *reading[capability.List[brain.Event]]
}

func loadTask(v *visit) (t task, err error) {
	id := v.r.PathValue("id")
	t.Events = read(v, coord.EventList, coord.EventsInput{Task: id, Page: latestEvents})
	t.Detail, err = need(v, brain.TaskView, brain.IDInput{ID: id})
	return t, err
}

// judged is a gate with its result, if it has one.
type judged struct {
	Name   string
	Result *macp.GateResult
}

// Gates returns the task's, as the attempt under way or else the latest has found them.
func (t task) Gates() (gates []judged) {
	var results []macp.GateResult
	if t.Lease != nil {
		results = t.Lease.GateResults
	} else if t.Result != nil {
		results = t.Result.GateResults
	}
	for i, gate := range t.QualityGates {
		if gates = append(gates, judged{Name: gate.Name()}); i < len(results) {
			gates[i].Result = &results[i]
		}
	}
	return gates
}

// keyOf returns a task's name within its mission, or "" if it is in none.
func keyOf(id string) string {
	_, key, _ := strings.Cut(id, ".")
	return key
}

func reversed[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}
