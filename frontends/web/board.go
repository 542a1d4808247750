package web

import (
	"net/url"
	"slices"

	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// board is tasks in lanes.
type board struct {
	coord.Columns
	asked coord.ColumnsInput
}

// wholeBoard is how many tasks of each status a board shows when asked for all.
const wholeBoard = 200

func readBoard(v *visit, in coord.ColumnsInput) (b board, err error) {
	if b.asked = in; v.Query.Has("all") {
		in.Limit = wholeBoard
	}
	b.Columns, err = need(v, coord.TaskBoard, in)
	return b, err
}

type lane struct {
	Title, Tone string
	Tasks       []brain.Summary
	// More leads to the lists of the statuses of which it shows only some tasks.
	More []link

	statuses []macp.Status
}

// Lanes sorts the tasks by what a person can do about them.
func (b board) Lanes() []lane {
	lanes := []lane{
		{Title: "Waiting", statuses: []macp.Status{macp.Pending}},
		{Title: "In progress", Tone: "busy", statuses: []macp.Status{macp.Running, macp.Gated}},
		{Title: "Stuck", Tone: "warn", statuses: []macp.Status{macp.Escalated, macp.Failed}},
		{Title: "Done", Tone: "good", statuses: []macp.Status{macp.Completed, macp.Cancelled}},
	}
	for _, column := range b.Columns.Columns {
		l := &lanes[slices.IndexFunc(lanes, func(l lane) bool { return slices.Contains(l.statuses, column.Status) })]
		if l.Tasks = append(l.Tasks, column.Tasks...); column.Truncated {
			query := url.Values{"status": {string(column.Status)}, "mission": {b.asked.Mission}, "project": {b.asked.Project}}
			l.More = append(l.More, link{Label: "All " + string(column.Status), Path: "/tasks?" + query.Encode()})
		}
	}
	return lanes
}

func (b board) tasks() (all []brain.Summary) {
	for _, column := range b.Columns.Columns {
		all = append(all, column.Tasks...)
	}
	return all
}

// Graph lays out the dependencies between the board's tasks.
func (b board) Graph() graph { return layOut(b.tasks()) }

// segment is a part of a progress bar that is 100 wide.
type segment struct {
	Tone     string
	X, Width float64
}

func segments(p brain.Progress) (all []segment) {
	var x float64
	for _, part := range []struct {
		tone  string
		tasks int
	}{{"good", p.Completed}, {"busy", p.Running}, {"warn", p.Escalated}, {"bad", p.Failed}} {
		if part.tasks > 0 {
			width := float64(1000*part.tasks/p.Total) / 10
			all, x = append(all, segment{part.tone, x, width}), x+width
		}
	}
	return all
}
