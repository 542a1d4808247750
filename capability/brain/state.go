package brain

import (
	"fmt"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability/macp"
)

// Tally counts a task's dependencies that have completed, and that have ended in any way.
type Tally struct {
	Completed int `json:"completed"`
	Ended     int `json:"ended"`
}

func (t *Tally) add(status macp.Status, n int) {
	if status == macp.Completed {
		t.Completed += n
	}
	if status.Ended() {
		t.Ended += n
	}
}

// Blocked reports whether the task is pending and its dependencies do not let it start.
func (t Task) Blocked() bool { return t.Status == macp.Pending && !t.dependenciesMet() }

func (t Task) dependenciesMet() bool {
	switch all := len(t.DependsOn); t.DependsOnPolicy {
	case macp.Any:
		return t.Dependencies.Completed >= min(all, 1)
	case macp.AllTerminal:
		return t.Dependencies.Ended == all
	default:
		return t.Dependencies.Completed == all
	}
}

// Runnable reports whether a worker would run commands for the task.
func (t Task) Runnable() bool { return t.Runtime != "" || len(t.QualityGates) > 0 }

// QueueOf names the queue of a site's runnable tasks, or of its others.
func QueueOf(site string, runnable bool) string {
	if runnable {
		return site + "/run"
	}
	return site + "/plain"
}

// Queue returns where the task can be claimed now, or "".
func (t Task) Queue() string {
	if t.Status != macp.Pending || t.Site == "" || t.Paused || !t.DueAt.IsZero() || t.Blocked() {
		return ""
	}
	return QueueOf(t.Site, t.Runnable())
}

// Key returns the name within a mission of the task with the given id.
func Key(mission, id string) string { return strings.TrimPrefix(id, mission+".") }

// State returns the task's status or, if that is pending, what it waits for.
func (t Task) State() string {
	switch {
	case t.Status != macp.Pending:
		return string(t.Status)
	case t.Blocked():
		return "blocked"
	case t.Paused:
		return "paused"
	case !t.DueAt.IsZero():
		return "retrying"
	case t.Site == "":
		return "undispatched"
	}
	return "ready"
}

// Summary is a task without its texts, as lists and writes return it.
type Summary struct {
	ID     string      `json:"id" view:"column"`
	Status macp.Status `json:"status"`
	// State is Status or, for a pending task: ready, blocked, paused, retrying or undispatched.
	State     string    `json:"state" view:"column"`
	Title     string    `json:"title" view:"flex"`
	Owner     string    `json:"owner"`
	Project   string    `json:"project,omitzero"`
	Mission   string    `json:"mission,omitzero"`
	DependsOn []string  `json:"depends_on"`
	Site      string    `json:"site,omitzero"`
	Seat      string    `json:"seat,omitzero"`
	Failures  int       `json:"failures"`
	Reason    string    `json:"reason,omitzero"`
	DueAt     time.Time `json:"due_at,omitzero"`
	UpdatedAt time.Time `json:"updated_at" view:"column"`
}

// Summary returns the task without its texts.
func (t Task) Summary() Summary {
	s := Summary{
		ID: t.ID, Status: t.Status, State: t.State(), Title: t.Title, Owner: t.Owner, Project: t.Project, Mission: t.Mission,
		DependsOn: t.DependsOn, Site: t.Site, Failures: t.Failures, Reason: t.Reason, DueAt: t.DueAt, UpdatedAt: t.UpdatedAt,
	}
	if t.Lease != nil {
		s.Seat = t.Lease.Seat
	}
	return s
}

// Summaries returns each task's Summary.
func Summaries(tasks []Task) []Summary {
	summaries := make([]Summary, len(tasks))
	for i, t := range tasks {
		summaries[i] = t.Summary()
	}
	return summaries
}

// Progress counts a mission's tasks. Each is in one count besides Total.
type Progress struct {
	Total     int `json:"total"`
	Completed int `json:"completed"`
	// Running includes the tasks whose gates run.
	Running   int `json:"running"`
	Pending   int `json:"pending"`
	Blocked   int `json:"blocked"`
	Failed    int `json:"failed"`
	Escalated int `json:"escalated"`
	Cancelled int `json:"cancelled"`
}

// Add counts n tasks.
func (p *Progress) Add(status macp.Status, blocked bool, n int) {
	counts := map[macp.Status]*int{
		macp.Completed: &p.Completed, macp.Running: &p.Running, macp.Gated: &p.Running, macp.Pending: &p.Pending,
		macp.Failed: &p.Failed, macp.Escalated: &p.Escalated, macp.Cancelled: &p.Cancelled,
	}
	if p.Total += n; blocked {
		p.Blocked += n
	} else if count := counts[status]; count != nil {
		*count += n
	}
}

// String returns the completed tasks out of all, such as "3/8".
func (p Progress) String() string { return fmt.Sprintf("%d/%d", p.Completed, p.Total) }
