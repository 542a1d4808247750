package brain

import (
	"cmp"
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// brief leaves out the description, which a write's result must not bring into the ledger.
func (p Project) brief() Project { p.Description = ""; return p }

// ProjectCreate makes a project.
var ProjectCreate = capability.DefineWrite(Writes(capability.Spec{
	ID: "brain.project.create", Route: "POST /api/brain/projects", Summary: "Create a project",
	Examples: []string{"mosaic brain project create --title Widgets"},
}), func(ctx context.Context, w *capability.Write, d Desk, in Texts) (Project, error) {
	return Creation[Project]{
		Name: "create the project",
		Make: func(s Session, id string) (Project, error) {
			keeping, err := s.NewKeeping("")
			p := Project{id, in.Title, string(in.Description), keeping}
			return p.brief(), cmp.Or(err, s.Projects().Put(p))
		},
		Find: func(s Session, id string) (Project, error) {
			p, err := s.Projects().Get(id)
			return p.brief(), err
		},
	}.Once(ctx, w, d)
})

// ProjectList lists projects.
var ProjectList = capability.Define(Reads(capability.Spec{
	ID: "brain.project.list", Route: "GET /api/brain/projects", Summary: "List projects, newest first",
	Examples: []string{"mosaic brain project list"},
}), func(ctx context.Context, d Desk, page capability.Page) (capability.List[Project], error) {
	projects, err := d.Read(ctx).Projects().List(Filter{Viewer: d.Viewer(), Limit: page.Max() + 1})
	return capability.Peeked(projects, page), err
})

// ProjectView shows a project.
var ProjectView = capability.Define(Reads(capability.Spec{
	ID: "brain.project.view", Route: "GET /api/brain/projects/{id}", Summary: "Show a project",
	Examples: []string{"mosaic brain project view 1a2b3c4d5e6f708192a3b4c5"},
}), func(ctx context.Context, d Desk, in IDInput) (Project, error) {
	return d.Read(ctx).Project(in.ID)
})

// UpdateInput changes a project or a mission.
type UpdateInput struct {
	IDInput
	Edits
	Sharing
}

// ProjectUpdate changes a project.
var ProjectUpdate = capability.Define(Writes(capability.Spec{
	ID: "brain.project.update", Route: "PATCH /api/brain/projects/{id}", Summary: "Change or share a project", Destructive: true,
	Examples: []string{"mosaic brain project update 1a2b3c4d5e6f708192a3b4c5 --share seat:orch-01"},
}), func(ctx context.Context, d Desk, in UpdateInput) (Project, error) {
	return Write(ctx, d, func(s Session) (Project, error) {
		p, err := s.Project(in.ID)
		if err != nil {
			return p, err
		}
		if err := cmp.Or(in.Apply(&p.Title, &p.Description), s.Reshare(p.ID, &p.Keeping, in.Sharing)); err != nil {
			return p, err
		}
		return p.brief(), s.Projects().Put(p)
	})
})

// ProjectDelete deletes a project.
var ProjectDelete = capability.Define(Writes(capability.Spec{
	ID: "brain.project.delete", Route: "DELETE /api/brain/projects/{id}", Summary: "Delete a project that is empty", Destructive: true,
	Examples: []string{"mosaic brain project delete 1a2b3c4d5e6f708192a3b4c5"},
}), func(ctx context.Context, d Desk, in IDInput) (Deleted, error) {
	return Write(ctx, d, func(s Session) (Deleted, error) {
		p, err := s.Project(in.ID)
		if err != nil {
			return Deleted{}, err
		}
		missions, missionsErr := s.Missions().List(Filter{Project: p.ID, Limit: 1})
		tasks, tasksErr := s.Tasks().List(Filter{Project: p.ID, Limit: 1})
		if err := cmp.Or(s.MustOwn(p.Keeping), missionsErr, tasksErr); err != nil {
			return Deleted{}, err
		}
		if len(missions)+len(tasks) > 0 {
			return Deleted{}, envelope.Failed.New("project.not_empty", "the project still holds missions or tasks; delete those first, which `list --project` shows")
		}
		return Deleted{p.ID, true}, s.Projects().Delete(p.ID)
	})
})
