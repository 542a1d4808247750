package coord

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// ListInput selects missions.
type ListInput struct {
	Project string `json:"project" role:"argument" help:"Only the missions of this project"`
	capability.Page
}

// MissionList lists missions.
var MissionList = capability.Define(brain.Reads(capability.Spec{
	ID: "coord.mission.list", Route: "GET /api/coord/missions", Summary: "List missions with their progress, newest first",
	Examples: []string{"mosaic coord mission list"},
}), func(ctx context.Context, d brain.Desk, in ListInput) (capability.List[brain.Mission], error) {
	s := d.Read(ctx)
	missions, err := s.Missions().List(brain.Filter{Viewer: d.Viewer(), Project: in.Project, Limit: in.Max() + 1})
	if err == nil && len(missions) == 0 {
		err = s.CheckFilter(brain.Filter{Project: in.Project})
	}
	for i := 0; i < len(missions) && err == nil; i++ {
		var progress brain.Progress
		progress, err = s.Progress(missions[i].ID)
		missions[i] = missions[i].At(progress)
	}
	return capability.Peeked(missions, in.Page), err
})

// Board is a mission with its tasks, in the order in which they were made.
type Board struct {
	brain.Mission
	// Branch holds all the work. It is absent until the mission has completed, and if that ends in several branches.
	Branch string `json:"branch,omitzero"`
	Tasks  []Card `json:"tasks"`
}

// Card is a task within its mission.
type Card struct {
	Key string `json:"key"`
	brain.Summary
	DependsOnPolicy macp.DependencyPolicy `json:"depends_on_policy"`
	// BlockedBy holds the keys of the dependencies that it still waits for.
	BlockedBy []string `json:"blocked_by"`
	// GateResults are those of the attempt under way, or else of the latest, without their output.
	GateResults []macp.GateResult `json:"gate_results"`
	Branch      string            `json:"branch,omitzero"`
	// ByHand says that it is ready, but has nothing that a worker could run.
	ByHand bool `json:"by_hand,omitzero"`
}

// ViewInput names a mission, and how long to wait for its end.
type ViewInput struct {
	brain.IDInput
	Patience time.Duration `json:"timeout" role:"argument" validate:"max=168h" help:"Wait up to this long for it to end, and fail unless it has completed"`
}

// Wait implements capability.Waiter.
func (in ViewInput) Wait() time.Duration { return in.Patience }

// MissionView shows a mission.
var MissionView = capability.Define(brain.Reads(capability.Spec{
	ID: "coord.mission.view", Route: "GET /api/coord/missions/{id}", Summary: "Show a mission's progress, and what blocks what",
	Examples: []string{"mosaic coord mission view 1a2b3c4d5e6f708192a3b4c5", "mosaic coord mission view 1a2b3c4d5e6f708192a3b4c5 --timeout 2h"},
}), func(ctx context.Context, d brain.Desk, in ViewInput) (Board, error) {
	s := d.Read(ctx)
	var m brain.Mission
	err := await(ctx, d, brain.EventAppended, in.Patience, func() (_ bool, err error) {
		if m, err = s.Mission(in.ID); err != nil || in.Patience == 0 {
			return true, err
		}
		progress, err := s.Progress(m.ID)
		status := m.At(progress).Status
		capability.Current(ctx).Progress("%s tasks completed", progress)
		return status != brain.Active && status != brain.Paused, err
	})
	if err != nil {
		return Board{}, err
	}
	tasks, err := tasksOf(s, m.ID)
	board := draw(m, tasks)
	if err == nil && in.Patience > 0 && board.Status != brain.Completed {
		err = envelope.Failed.New("mission.not_completed", "the mission is %s, with %s tasks completed; `mosaic coord mission view %s` says what blocks what", board.Status, board.Progress, board.ID).WithData()
	}
	return board, err
})

func draw(m brain.Mission, tasks []brain.Task) Board {
	var progress brain.Progress
	statuses := make(map[string]macp.Status, len(tasks))
	for _, t := range tasks {
		statuses[t.ID] = t.Status
		progress.Add(t.Status, t.Blocked(), 1)
	}
	board := Board{Mission: m.At(progress)}
	for _, t := range tasks {
		board.Tasks = append(board.Tasks, cardOf(t, statuses))
	}
	if board.Status == brain.Completed {
		board.Branch = finalBranch(tasks)
	}
	return board
}

// finalBranch returns the branch of the one task that all others lead to, if there is such a task.
// A task that needs only some of its dependencies may have started without the others' work.
func finalBranch(tasks []brain.Task) string {
	needed := map[string]bool{}
	for _, t := range tasks {
		if t.DependsOnPolicy != macp.All && len(t.DependsOn) > 0 {
			return ""
		}
		for _, id := range t.DependsOn {
			needed[id] = true
		}
	}
	last := slices.DeleteFunc(slices.Clone(tasks), func(t brain.Task) bool { return needed[t.ID] })
	if len(last) != 1 || last[0].Result == nil {
		return ""
	}
	return last[0].Result.Branch
}

func cardOf(t brain.Task, statuses map[string]macp.Status) Card {
	result := cmp.Or(t.Result, &macp.TaskResult{})
	card := Card{Key: brain.Key(t.Mission, t.ID), Summary: t.Summary(), DependsOnPolicy: t.DependsOnPolicy, GateResults: result.GateResults, Branch: result.Branch}
	card.ByHand = t.Queue() != "" && !t.Runnable()
	if t.Lease != nil {
		card.GateResults = t.Lease.GateResults
	}
	for i := range card.GateResults {
		card.GateResults[i].Output = ""
	}
	for _, id := range t.DependsOn {
		if met := statuses[id] == macp.Completed || t.DependsOnPolicy == macp.AllTerminal && statuses[id].Ended(); t.Blocked() && !met {
			card.BlockedBy = append(card.BlockedBy, brain.Key(t.Mission, id))
		}
	}
	return card
}

// Text implements capability.Texter.
func (b Board) Text() string {
	const width = 30
	var text strings.Builder
	done := width * b.Progress.Completed / max(b.Progress.Total, 1)
	fmt.Fprintf(&text, "%s (%s)\n[%s%s] %s completed; the mission is %s\n\n", b.Title, b.ID, strings.Repeat("#", done), strings.Repeat(".", width-done), b.Progress, b.Status)
	if b.Description != "" {
		text.WriteString(strings.TrimSpace(b.Description) + "\n\n")
	}
	states := map[string]string{}
	for _, card := range b.Tasks {
		states[card.Key] = card.State
	}
	rows := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, card := range b.Tasks {
		fmt.Fprintf(rows, "%s\t%s\t%.50s\t%s\n", card.Key, card.State, card.Title, card.remark(states))
	}
	_ = rows.Flush() // a Builder takes everything
	if b.Branch != "" && b.Repo != "" {
		fmt.Fprintf(&text, "\nTo propose the work: mosaic git pr create --repo %s --head %s --title TITLE\n", b.Repo, b.Branch)
	}
	return text.String()
}

func (c Card) remark(states map[string]string) string {
	var blockers []string
	for _, key := range c.BlockedBy {
		blockers = append(blockers, fmt.Sprintf("%s (%s)", key, states[key]))
	}
	switch {
	case len(blockers) > 1 && c.DependsOnPolicy == macp.Any:
		return "waits for " + strings.Join(blockers, " or ")
	case len(blockers) > 0:
		return "waits for " + strings.Join(blockers, ", ")
	case c.Seat != "":
		return "in " + c.Seat
	case c.ByHand:
		return "to be done by hand: it has no runtime and no gates"
	case c.State == "undispatched":
		return "waits for `mosaic coord task dispatch`"
	case c.State == "ready":
		return cmp.Or(c.Reason, "waits for a worker at the site "+c.Site)
	}
	return cmp.Or(c.Reason, c.Branch)
}
