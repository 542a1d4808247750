package coord

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// CreateInput is a mission with no tasks yet.
type CreateInput struct {
	brain.Texts
	Project string `json:"project" role:"argument" help:"The project that it belongs to"`
	brain.Setting
}

// MissionCreate makes an empty mission.
var MissionCreate = capability.DefineWrite(brain.Writes(capability.Spec{
	ID: "coord.mission.create", Route: "POST /api/coord/missions", Summary: "Create a mission with no tasks yet",
	Description: "Add them with `mosaic brain task create --mission`.",
	Examples:    []string{"mosaic coord mission create --title 'Release 2.0' --repo acme/widgets"},
}), func(ctx context.Context, w *capability.Write, d brain.Desk, in CreateInput) (brain.Mission, error) {
	return brain.Creation[brain.Mission]{Name: "create the mission", Find: briefMission, Make: func(s brain.Session, id string) (brain.Mission, error) {
		if _, err := in.create(s, id, nil); err != nil {
			return brain.Mission{}, err
		}
		return briefMission(s, id)
	}}.Once(ctx, w, d)
})

func (in CreateInput) create(s brain.Session, id string, gates []macp.Gate) (m brain.Mission, err error) {
	m = brain.Mission{ID: id, Status: brain.Active, Title: in.Title, Description: string(in.Description), QualityGates: gates, Setting: in.Setting}
	if m.Keeping, err = s.NewKeeping(in.Project); err != nil {
		return m, err
	}
	return m, s.Missions().Put(m)
}

// briefMission is a write's result. It leaves out the description and the gates, which must stay out of the ledger.
func briefMission(s brain.Session, id string) (brain.Mission, error) {
	m, err := s.Missions().Get(id)
	if err != nil {
		return m, err
	}
	progress, err := s.Progress(id)
	m.Description, m.QualityGates = "", nil
	return m.At(progress), err
}

// ImportInput is a mission with its tasks.
type ImportInput struct {
	Mission MissionFile `json:"mission" role:"input" validate:"required" help:"The mission, as JSON"`
	Project string      `json:"project" role:"argument" help:"The project that it belongs to"`
	brain.Placement
}

// MissionImport makes a mission from a file.
var MissionImport = capability.DefineWrite(brain.Writes(capability.Spec{
	ID: "coord.mission.import", Summary: "Create a mission and all its tasks from a file, or nothing",
	Description: "Its tasks go to the workers at once, which takes a grant of coord.task.dispatch for the site. --dry-run checks the file.",
	Examples:    []string{"mosaic coord mission import --input mission.json"},
}), func(ctx context.Context, w *capability.Write, d brain.Desk, in ImportInput) (brain.Mission, error) {
	plan, invalid := in.Mission.Plan() // a read-back has no file, and needs none
	place := d.Placer(in.Placement)
	return brain.Creation[brain.Mission]{
		Name: "import the mission", Find: briefMission,
		Check: func(brain.Session) error {
			err := invalid
			for i := 0; i < len(plan) && err == nil; i++ {
				err = place(&brain.Task{Task: plan[i]})
			}
			return err
		},
		Make: func(s brain.Session, id string) (brain.Mission, error) {
			if err := in.store(s, id, plan, place); err != nil {
				return brain.Mission{}, err
			}
			return briefMission(s, id)
		},
	}.Once(ctx, w, d)
})

func (in ImportInput) store(s brain.Session, id string, plan []macp.Task, place func(*brain.Task) error) error {
	file := in.Mission
	_ = file.normalize() // Plan has reported any problem
	m, err := CreateInput{
		Texts: brain.Texts{Title: file.Title, Description: capability.Private(file.Description)}, Project: in.Project,
		Setting: brain.Setting{Source: file.Source, RetryDelaySeconds: file.RetryDelaySeconds},
	}.create(s, id, file.QualityGates)
	for i := 0; i < len(plan) && err == nil; i++ {
		t := m.NewTask(s, plan[i])
		t.CreatedAt = t.CreatedAt.Add(time.Duration(i-len(plan)) * time.Microsecond) // which keeps the file's order
		if err = place(&t); err == nil {
			err = s.Save(&t)
		}
		if err == nil && len(t.DependsOn) > 0 {
			err = s.Link(t.ID, t.DependsOn)
		}
	}
	return err
}
