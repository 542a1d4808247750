package ci

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

// Services is the port of the capabilities for runs: one instance's forge and its CI.
type Services struct {
	Forge git.Forge
	CI    Provider
}

// Provider is a CI system, reached with one credential. Every error carries a verdict,
// and a write is sent once. One that can do more is a [Controller] too.
type Provider interface {
	// Name is what people call it, such as "Woodpecker".
	Name() string
	Reader
	Starter
}

// Reader reads runs.
type Reader interface {
	// Runs returns the matching runs, newest first.
	Runs(ctx context.Context, repo string, q Query) (Runs, error)
	// Active returns all the repository's runs that have not ended. A provider that
	// cannot list them all looks at least at those of the commit.
	Active(ctx context.Context, repo, commit string) (Runs, error)
	Run(ctx context.Context, repo string, number int) (RunDetail, error)
	// Log returns what a step that has started has printed so far.
	Log(ctx context.Context, repo string, number int, step Step) (string, error)
}

// Starter starts runs by hand.
type Starter interface {
	// Workflow resolves the name of a workflow to start. "" asks for the only one, and
	// is the answer of a provider that starts them all together.
	Workflow(ctx context.Context, repo, name string) (string, error)
	// Start returns the new run, which has no Number if the provider does not tell it.
	Start(ctx context.Context, repo, branch, workflow string) (Run, error)
}

// Controller acts on runs that exist.
type Controller interface {
	// Restart makes a new run, whose Parent is the given one.
	Restart(ctx context.Context, repo string, number int) (Run, error)
	// Deploy is Restart as a deployment to an environment.
	Deploy(ctx context.Context, repo string, number int, environment string) (Run, error)
	Cancel(ctx context.Context, repo string, number int) error
}

func (s Services) controller(verb string) (Controller, error) {
	if c, ok := s.CI.(Controller); ok {
		return c, nil
	}
	return nil, envelope.Unavailable.New("ci.unsupported", "%s has no API to %s a run; use its web page, or `mosaic ci run start` for a new run", s.CI.Name(), verb)
}

// State is the state of a run or a step.
type State string

// The states. Blocked waits for a person's approval, or for another job.
const (
	Blocked  State = "blocked"
	Queued   State = "queued"
	Running  State = "running"
	Success  State = "success"
	Failure  State = "failure"
	Canceled State = "canceled"
	Skipped  State = "skipped"
)

// Active reports whether it has yet to end.
func (s State) Active() bool { return s == Blocked || s == Queued || s == Running }

// The events that mosaic tells apart. Any other keeps its provider's name.
const (
	Manual     = "manual"
	Deployment = "deployment"
)

// Run is one run of a repository's CI.
type Run struct {
	// Number counts within the repository, as on the provider's own pages.
	Number   int    `json:"number,omitzero" view:"column"`
	State    State  `json:"state" view:"column"`
	Workflow string `json:"workflow,omitzero" view:"column"`
	Event    string `json:"event" view:"column"`
	// Branch is empty for the run of a pull request or a tag.
	Branch string `json:"branch" view:"flex"`
	Commit string `json:"commit"`
	Title  string `json:"title" view:"flex"`
	Author string `json:"author,omitzero"`
	// Parent is the run that this one repeats or deploys.
	Parent      int        `json:"parent,omitzero" view:"-"`
	Environment string     `json:"environment,omitzero"`
	StartedAt   *time.Time `json:"startedAt" view:"column"`
	FinishedAt  *time.Time `json:"finishedAt"`
	URL         string     `json:"url"`
}

// RunDetail is a run with its steps.
type RunDetail struct {
	Run
	// Errors holds what went wrong outside any step, such as a malformed workflow.
	Errors []string `json:"errors,omitzero"`
	Steps  []Step   `json:"steps"`
}

// Step is the smallest part of a run that has a log of its own.
type Step struct {
	ID         int64      `json:"id" view:"-"`
	State      State      `json:"state" view:"column"`
	Name       string     `json:"name" view:"flex"`
	StartedAt  *time.Time `json:"startedAt" view:"column"`
	FinishedAt *time.Time `json:"finishedAt" view:"column"`
}

// Runs is a list of runs.
type Runs struct {
	capability.List[Run]
	// Partial says that the token cannot see every run that waits for a runner.
	Partial bool `json:"partial"`
}

// Query selects runs. Every condition must hold.
type Query struct {
	Branch, Commit string
	// Limit is the most runs to return.
	Limit int
}

// Matches reports whether run meets every condition.
func (q Query) Matches(run Run) bool {
	return (q.Branch == "" || q.Branch == run.Branch) && (q.Commit == "" || q.Commit == run.Commit)
}
