package brain

import (
	"slices"
	"time"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// Save stores a task whose status is unchanged.
func (s Session) Save(t *Task) error {
	t.UpdatedAt = s.Now
	return s.Tasks().Put(*t)
}

// Move gives a task a status, stores it, and tells the tasks that depend on it.
func (s Session) Move(t *Task, to macp.Status) error {
	from := t.Status
	t.Status = to
	if err := s.Save(t); err != nil || !from.Ended() && !to.Ended() {
		return err
	}
	dependents, err := s.Dependents(t.ID)
	for i := 0; i < len(dependents) && err == nil; i++ {
		dependents[i].Dependencies.add(from, -1)
		dependents[i].Dependencies.add(to, 1)
		err = s.Tasks().Put(dependents[i])
	}
	return err
}

// Tell adds an event to a task's story, in the actor's name.
func (s Session) Tell(t Task, kind macp.EventType, message string) error {
	story := struct {
		Claim  int    `json:"claim"`
		Seat   string `json:"seat,omitzero"`
		Commit string `json:"commit,omitzero"`
	}{Claim: t.Claims}
	if t.Lease != nil {
		story.Seat, story.Commit = t.Lease.Seat, t.Lease.Commit
	} else if t.Result != nil {
		story.Commit = t.Result.Commit
	}
	return s.Append(t, macp.NewEvent(kind, t.ID, t.Status, s.Actor.String(), message).With(story))
}

// Announce is Move and then Tell.
func (s Session) Announce(t *Task, to macp.Status, kind macp.EventType, message string) error {
	if err := s.Move(t, to); err != nil {
		return err
	}
	return s.Tell(*t, kind, message)
}

// Cancel ends a task that has not ended, or is escalated. A worker that has it loses its lease.
func (s Session) Cancel(id, why string) error {
	t, err := s.Tasks().Get(id)
	if err != nil || t.Status.Ended() && t.Status != macp.Escalated {
		return err
	}
	t.Lease, t.DueAt, t.Reason = nil, time.Time{}, why
	return s.Announce(&t, macp.Cancelled, macp.TaskFailed, why)
}

// resolve returns the id of a dependency, which in a mission may be named by its key.
func resolve(mission, name string) string {
	if mission == "" {
		return name
	}
	return mission + "." + Key(mission, name)
}

func resolveAll(mission string, names []string) (ids []string) {
	for _, name := range names {
		ids = append(ids, resolve(mission, name))
	}
	return ids
}

// link checks, counts and stores a task's dependencies. The actor must see those not in before.
func (s Session) link(t *Task, before []string) error {
	if err := s.countDependencies(t, before); err != nil {
		return err
	}
	return s.Link(t.ID, t.DependsOn)
}

// countDependencies is the part of link that writes nothing.
func (s Session) countDependencies(t *Task, before []string) error {
	t.Dependencies = Tally{}
	for _, id := range t.DependsOn {
		get := s.Task
		if slices.Contains(before, id) {
			get = s.Tasks().Get
		}
		dependency, err := get(id)
		if envelope.StatusOf(err) == envelope.Failed || err == nil && dependency.Mission != t.Mission {
			return unknownDependency("the task", Key(t.Mission, id))
		} else if err != nil {
			return err
		}
		t.Dependencies.add(dependency.Status, 1)
	}
	return nil
}

// checkCycles follows the dependencies of a task that others may already depend on.
func (s Session) checkCycles(t Task) error {
	return CheckGraph([]string{t.ID}, func(id string) ([]string, error) {
		if id == t.ID {
			return t.DependsOn, nil
		}
		other, err := s.Tasks().Get(id)
		return other.DependsOn, err
	})
}

// Placement is embedded in the input of a call that makes tasks.
type Placement struct {
	Site string `json:"site" role:"argument" validate:"max=64" help:"The site whose workers get the work (default: this one)"`
	Hold bool   `json:"hold" role:"argument" help:"Keep it from workers until it is dispatched"`
}

// Canonicalize implements capability.Canonicalizer.
func (p *Placement) Canonicalize() error { return CheckSite(&p.Site) }

// Placer returns the function that dispatches new tasks. One with commands to run needs
// the grant. One without is dispatched if it is the fleet's and the actor has the grant.
func (d Desk) Placer(p Placement) func(*Task) error {
	site, refusal := d.Site(p.Site)
	if refusal == nil {
		refusal = d.MayDispatch(site)
	}
	return func(t *Task) error {
		wanted := t.Runnable() || p.Site != ""
		switch {
		case p.Hold:
		case refusal != nil && wanted:
			return refusal
		case refusal == nil && (wanted || t.Audience == Fleet):
			t.Site, t.DispatchedBy = site, d.Actor.String()
		}
		return nil
	}
}

// NewTask returns the task that work becomes in the mission. Its id and those of its
// dependencies are keys.
func (m Mission) NewTask(s Session, work macp.Task) Task {
	work.ID, work.DependsOn = m.ID+"."+work.ID, resolveAll(m.ID, work.DependsOn)
	return Task{Task: work, Setting: m.Setting, Paused: m.Status == Paused, Keeping: Keeping{
		Owner: s.Actor.String(), Audience: m.Audience, Project: m.Project, Mission: m.ID, CreatedAt: s.Now, UpdatedAt: s.Now,
	}}
}
