package brain

import (
	"cmp"
	"context"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// Work is embedded in the input of a task's create and update. What is not given, or is empty, stays as it is.
type Work struct {
	Runtime         *string     `json:"runtime" role:"argument" help:"What does the work: command, claude, codex or pi"`
	Command         *string     `json:"command" role:"argument" help:"The shell command that does the work; no secret belongs here"`
	Gates           []string    `json:"gates" flag:"gate" role:"argument" help:"A mechanical gate's command; together, these replace all gates"`
	QualityGates    []macp.Gate `json:"quality_gates" flag:"quality-gates" role:"input" help:"The gates, as a JSON list"`
	DependsOn       []string    `json:"depends_on" role:"argument,commas" help:"Add a dependency, by its id or by its key in the mission"`
	DependsOnPolicy *string     `json:"depends_on_policy" role:"argument" help:"Which must have ended: all (completed), any (completed) or all_terminal"`
	MaxAttempts     *int        `json:"max_attempts" role:"argument" help:"Attempts before it is escalated (default: 3)"`
	TimeoutSeconds  *int        `json:"timeout_seconds" role:"argument" help:"Bounds the runtime, and each gate without a timeout"`
}

// apply changes t, and checks the result.
func (in Work) apply(t *Task) error {
	switch {
	case in.Command != nil && *in.Command != "":
		t.Command, t.Runtime = *in.Command, ""
	case in.Command != nil && in.Runtime == nil: // as from an unset shell variable; a client that fills in every field gives both
		return capability.Field{Name: "command"}.Invalid("is empty; give it a value, or leave it out")
	case in.Command == nil && in.Runtime != nil && *in.Runtime == "":
		return capability.Field{Name: "runtime"}.Invalid("is empty; give it a value, or leave it out")
	case in.Runtime != nil && *in.Runtime != "" && *in.Runtime != CommandRuntime:
		t.Command = ""
	}
	set(&t.Runtime, in.Runtime)
	set((*string)(&t.DependsOnPolicy), in.DependsOnPolicy)
	set(&t.MaxAttempts, in.MaxAttempts)
	set(&t.TimeoutSeconds, in.TimeoutSeconds)
	if len(in.Gates)+len(in.QualityGates) > 0 {
		t.QualityGates = slices.Clone(in.QualityGates)
	}
	for _, command := range in.Gates {
		t.QualityGates = append(t.QualityGates, macp.Gate{Command: command})
	}
	t.DependsOn = amend(t.DependsOn, resolveAll(t.Mission, in.DependsOn), nil)
	return CheckWork(&t.Task)
}

// TaskInput is a new task.
type TaskInput struct {
	Texts
	Project string `json:"project" role:"argument" help:"The project that it belongs to"`
	Mission string `json:"mission" role:"argument" help:"The mission that it belongs to, whose project and repository it takes"`
	Key     string `json:"key" role:"argument" help:"Its name within the mission"`
	Work
	Setting
	Placement
}

// Canonicalize implements capability.Canonicalizer.
func (in *TaskInput) Canonicalize() error {
	if in.Mission == "" {
		return check(in.Key == "", "key", "names a task within a mission; give --mission too")
	}
	return envelope.Join(
		check(in.Project == "" && in.Setting == Setting{}, "mission", "decides the project, the repository and the retry delay; leave those out"),
		CheckKey("key", cmp.Or(in.Key, "generated")))
}

// TaskCreate makes a task.
var TaskCreate = capability.DefineWrite(Writes(capability.Spec{
	ID: "brain.task.create", Route: "POST /api/brain/tasks", Summary: "Create a task",
	Description: "A task with a runtime, a command or gates goes to the workers, which takes a grant of coord.task.dispatch for the site.",
	Examples: []string{
		"mosaic brain task create --title 'Write the release notes'",
		"mosaic brain task create --title 'Fix the crash' --input brief.md --repo acme/widgets --runtime claude --gate 'go test ./...'",
	},
}), func(ctx context.Context, w *capability.Write, d Desk, in TaskInput) (Summary, error) {
	place := d.Placer(in.Placement)
	return Creation[Summary]{
		Name: "create the task",
		Check: func(s Session) error {
			t, err := in.build(s, envelope.NewID(), place)
			if err == nil {
				err = s.countDependencies(&t, nil)
			}
			return err
		},
		Make: func(s Session, id string) (Summary, error) {
			t, err := in.build(s, id, place)
			if err == nil {
				err = s.link(&t, nil)
			}
			if err == nil {
				err = s.Save(&t)
			}
			return t.Summary(), err
		},
		Find: func(s Session, id string) (Summary, error) {
			t, err := s.Tasks().Get(resolve(in.Mission, cmp.Or(in.Key, id)))
			return t.Summary(), err
		},
	}.Once(ctx, w, d)
})

func (in TaskInput) build(s Session, id string, place func(*Task) error) (t Task, err error) {
	work := macp.Task{ID: cmp.Or(in.Key, id), Title: in.Title, Description: string(in.Description)}
	if in.Mission == "" {
		t = Task{Task: work, Setting: in.Setting}
		t.Keeping, err = s.NewKeeping(in.Project)
	} else {
		t, err = s.newTaskIn(in.Mission, work)
	}
	if err == nil {
		err = in.apply(&t)
	}
	if err == nil {
		err = s.addMissionsGates(&t)
	}
	if err == nil {
		err = place(&t)
	}
	return t, err
}

func (s Session) newTaskIn(mission string, work macp.Task) (Task, error) {
	m, err := s.Mission(mission)
	if err != nil {
		return Task{}, err
	}
	t := m.NewTask(s, work)
	progress, progressErr := s.Progress(m.ID)
	switch taken, err := exists(s.Tasks(), t.ID); {
	case m.Status == Cancelled:
		return t, m.Over()
	case taken:
		return t, envelope.Failed.New("task.exists", "the mission has a task with this key; choose another, or update that one").At("key")
	case progress.Total >= MaxTasks:
		return t, envelope.Failed.New("mission.full", "a mission holds at most %d tasks; start another", MaxTasks)
	default:
		return t, cmp.Or(err, progressErr)
	}
}

// addMissionsGates is for a task that is new, or had no work until now.
func (s Session) addMissionsGates(t *Task) error {
	if t.Mission == "" {
		return nil
	}
	m, err := s.Missions().Get(t.Mission)
	return cmp.Or(err, CheckWork(&t.Task, m.QualityGates...))
}

// Over is the error for a change to a mission that was cancelled.
func (m Mission) Over() error {
	return envelope.Failed.New("mission.cancelled", "the mission %s was cancelled, which is final; create or import a new one", m.ID)
}
