package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/brain"
)

// The measures of a graph, in pixels. The template draws nodes of this size.
const (
	nodeWidth, nodeHeight = 184, 52
	columnGap, rowGap     = 48, 14
	graphMargin           = 4
)

// graph is tasks in columns, each to the right of all that it depends on.
type graph struct {
	Width, Height int
	Nodes         []*node
	// Edges is one SVG path of them all.
	Edges string
}

type node struct {
	brain.Summary
	X, Y int

	needs []*node
	// column counts from 1 once it is known.
	column int
}

// layOut leaves out dependencies on tasks that it is not given.
func layOut(tasks []brain.Summary) (g graph) {
	byID := map[string]*node{}
	for _, t := range tasks {
		byID[t.ID] = &node{Summary: t}
		g.Nodes = append(g.Nodes, byID[t.ID])
	}
	slices.SortFunc(g.Nodes, func(a, b *node) int { return strings.Compare(a.ID, b.ID) }) // so a task keeps its place as it goes on
	var columns [][]*node
	for _, n := range g.Nodes {
		for len(columns) < n.rank(byID) {
			columns = append(columns, nil)
		}
		columns[n.column-1] = append(columns[n.column-1], n)
	}
	var edges strings.Builder
	for x, column := range columns {
		slices.SortStableFunc(column, func(a, b *node) int { return cmp.Compare(a.pull(), b.pull()) })
		for y, n := range column {
			n.X, n.Y = graphMargin+x*(nodeWidth+columnGap), graphMargin+y*(nodeHeight+rowGap)
			g.Width, g.Height = max(g.Width, n.X+nodeWidth+graphMargin), max(g.Height, n.Y+nodeHeight+rowGap)
			for _, need := range n.needs {
				edges.WriteString(edge(need, n))
			}
		}
	}
	g.Edges = edges.String()
	return g
}

// rank finds the node's needs and its column. A cycle, which two reads of a changing mission could show, ends where it closes.
func (n *node) rank(byID map[string]*node) int {
	if n.column > 0 {
		return n.column
	}
	n.column = 1
	for _, id := range n.DependsOn {
		if need := byID[id]; need != nil {
			n.needs, n.column = append(n.needs, need), max(n.column, need.rank(byID)+1)
		}
	}
	return n.column
}

// pull is the mean height of what a node needs. In that order, few edges cross.
func (n *node) pull() (y int) {
	for _, need := range n.needs {
		y += need.Y
	}
	return y / max(len(n.needs), 1)
}

// edge is a curve with an arrow's head. One that skips columns runs between their rows, and not behind a node.
func edge(from, to *node) string {
	x, y := from.X+nodeWidth, from.Y+nodeHeight/2
	path := fmt.Sprintf("M%d %d", x, y)
	curve := func(toY int) {
		path += fmt.Sprintf("c%d 0 %[1]d %d %d %[2]d", columnGap/2, toY-y, columnGap)
		y = toY
	}
	if to.column > from.column+1 {
		curve(from.Y + nodeHeight + rowGap/2)
		path += fmt.Sprint("H", to.X-columnGap)
	}
	curve(to.Y + nodeHeight/2)
	return path + "m-6 -4l5 4l-5 4"
}
