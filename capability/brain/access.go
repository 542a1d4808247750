package brain

import (
	"errors"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/policy"
)

func audienceOf(actor policy.Actor) string {
	if actor.Kind == policy.User {
		return actor.String()
	}
	return Fleet
}

// Viewer returns whose records the actor sees.
func (d Desk) Viewer() Viewer {
	if d.Actor.Administers() {
		return Viewer{}
	}
	return Viewer{audienceOf(d.Actor), d.Actor.String()}
}

func (d Desk) owns(k Keeping) bool { return d.Actor.Administers() || k.Audience == audienceOf(d.Actor) }

// find returns a record that the actor may see. Another's is as missing as one that never was.
func find[T any](s Session, shelf Shelf[T], id, kind, list string) (record T, err error) {
	found, err := shelf.List(Filter{Viewer: s.Viewer(), ID: id, Limit: 1})
	if err == nil && (id == "" || len(found) == 0) {
		err = envelope.Failed.New(kind+".not_found", "there is no such %s; see `mosaic %s list`", kind, list)
	}
	if err != nil {
		return record, err
	}
	return found[0], nil
}

// Project returns a project that the actor may see.
func (s Session) Project(id string) (Project, error) {
	return find(s, s.Projects(), id, "project", "brain project")
}

// Mission returns a mission that the actor may see.
func (s Session) Mission(id string) (Mission, error) {
	return find(s, s.Missions(), id, "mission", "coord mission")
}

// Task returns a task that the actor may see.
func (s Session) Task(id string) (Task, error) { return find(s, s.Tasks(), id, "task", "brain task") }

// CheckFilter refuses a project, mission or task that the actor cannot see, so that a wrong id does not
// pass for an empty list. Call it only if nothing was found: a guest may see a task, but not its mission.
func (s Session) CheckFilter(f Filter) (err error) {
	if f.Project != "" {
		_, err = s.Project(f.Project)
	}
	if f.Mission != "" && err == nil {
		_, err = s.Mission(f.Mission)
	}
	if f.ID != "" && err == nil {
		_, err = s.Task(f.ID)
	}
	return err
}

// NewKeeping returns the Keeping of a record that the actor makes now, in a project if one is named.
func (s Session) NewKeeping(project string) (Keeping, error) {
	k := Keeping{Owner: s.Actor.String(), Audience: audienceOf(s.Actor), Project: project, CreatedAt: s.Now, UpdatedAt: s.Now}
	if project == "" {
		return k, nil
	}
	p, err := s.Project(project)
	k.Audience = p.Audience
	return k, err
}

// Sharing is embedded in the input of an update.
type Sharing struct {
	Share   []string `json:"share" role:"argument,commas" validate:"max=100" help:"Let user:NAME or seat:NAME see and change it, and all that is in it"`
	Unshare []string `json:"unshare" role:"argument,commas" help:"Take that back"`
}

// Canonicalize implements capability.Canonicalizer.
func (in *Sharing) Canonicalize() error {
	const rule = "must be user:NAME or seat:NAME, as `mosaic identity whoami` shows the kind and the name"
	malformed := func(actor string) bool {
		kind, name, _ := strings.Cut(actor, ":")
		return name == "" || policy.Kind(kind) != policy.User && policy.Kind(kind) != policy.Seat
	}
	return envelope.Join(check(!slices.ContainsFunc(in.Share, malformed), "share", rule), check(!slices.ContainsFunc(in.Unshare, malformed), "unshare", rule))
}

// Reshare changes whom the record with this id is shared with. A guest cannot pass it on.
func (s Session) Reshare(id string, k *Keeping, in Sharing) error {
	if k.UpdatedAt = s.Now; len(in.Share)+len(in.Unshare) == 0 {
		return nil
	}
	if err := s.MustOwn(*k); err != nil {
		return err
	}
	was := k.SharedWith
	k.SharedWith = amend(was, in.Share, in.Unshare)
	for _, actor := range in.Unshare {
		if !slices.Contains(was, actor) && len(suggest.Near(actor, k.SharedWith)) > 0 {
			return envelope.Invalid.New("share.unknown", "this is not shared with %.130q; %s", actor, suggest.Hint(actor, k.SharedWith)).At("unshare")
		}
		if err := s.checkNotInherited(*k, actor); err != nil {
			return err
		}
	}
	return s.Share(id, k.SharedWith)
}

// checkNotInherited refuses to say that an actor has lost a record which its mission or project still opens to it.
func (s Session) checkNotInherited(k Keeping, actor string) error {
	const advice = "%s would still see this through its %s; first run `mosaic %s update %s --unshare %[1]s`"
	if m, err := s.Mission(k.Mission); err == nil && slices.Contains(m.SharedWith, actor) {
		return envelope.Failed.New("share.inherited", advice, actor, "mission", "coord mission", m.ID)
	}
	if p, err := s.Project(k.Project); err == nil && slices.Contains(p.SharedWith, actor) {
		return envelope.Failed.New("share.inherited", advice, actor, "project", "brain project", p.ID)
	}
	return nil
}

// MustOwn refuses an actor who sees a record only because it is shared.
func (d Desk) MustOwn(k Keeping) error {
	if d.owns(k) {
		return nil
	}
	return envelope.Denied.New("record.not_owner", "this is only shared with you; ask its owner to share or delete it")
}

// amend returns a sorted set with some members added, and others removed.
func amend(set, add, remove []string) []string {
	set = slices.DeleteFunc(slices.Concat(set, add), func(member string) bool { return slices.Contains(remove, member) })
	return slices.Compact(slices.Sorted(slices.Values(set)))
}

// exists reports whether a shelf has a record, whoever may see it.
func exists[T any](shelf Shelf[T], id string) (bool, error) {
	_, err := shelf.Get(id)
	if errors.Is(err, ErrMissing) {
		return false, nil
	}
	return err == nil, err
}
