package ci

import (
	"cmp"
	"context"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

// RunRestart runs a run again.
var RunRestart = capability.DefineWrite(with(capability.BoundedMutation, capability.Spec{
	ID: "ci.run.restart", Summary: "Run a finished run again, as a new run",
	Description: "A deployment is refused: repeating one takes `ci run deploy`.",
	Examples:    []string{"mosaic ci run restart 118"},
}), func(ctx context.Context, w *capability.Write, s Services, in RunInput) (Run, error) {
	c, err := s.controller("restart")
	if err != nil {
		return Run{}, err
	}
	return launch{
		name: "restart the run",
		plan: in.child(s, "", func(parent Run) error {
			if parent.Event == Deployment {
				return envelope.Denied.New("ci.is_deployment", "run %d is a deployment, and restarting it would deploy again; use `mosaic ci run deploy`", in.Number)
			}
			if parent.State.Active() {
				return envelope.Failed.New("ci.still_active", "run %d is %s; wait for it, or cancel it first", in.Number, parent.State)
			}
			return nil
		}),
		send: func(ctx context.Context, _ Run) (Run, error) { return c.Restart(ctx, in.FullName, in.Number) },
	}.apply(ctx, w, s.CI, in.FullName)
})

// child plans a run that repeats this one, if allow lets it. With an environment it is a deployment.
func (in RunInput) child(s Services, environment string, allow func(parent Run) error) func(context.Context) (Run, error) {
	return func(ctx context.Context) (Run, error) {
		parent, err := s.CI.Run(ctx, in.FullName, in.Number)
		want := Run{Parent: in.Number, Event: parent.Event, Branch: parent.Branch, Workflow: parent.Workflow, Environment: environment}
		if environment != "" {
			want.Event = Deployment
		}
		return want, cmp.Or(err, allow(parent.Run))
	}
}

// DeployInput names a run to deploy, and where to.
type DeployInput struct {
	RunInput
	Environment string `json:"environment" role:"target" validate:"required,max=100" help:"Where to deploy, such as production"`
}

// Canonicalize lowers the environment's case, so that no spelling gets past a deny.
func (in *DeployInput) Canonicalize() error {
	in.Environment = strings.ToLower(in.Environment)
	return git.CanonicalLine("environment", &in.Environment)
}

// RunDeploy deploys what a green run built.
var RunDeploy = capability.DefineWrite(with(capability.PrivilegedMutation, capability.Spec{
	ID: "ci.run.deploy", Summary: "Deploy the commit of a green run", Destructive: true,
	Description: "No packaged lane has it: grant it by its full id, scoped to repositories and environments.",
	Examples:    []string{"mosaic ci run deploy 118 --environment production"},
}), func(ctx context.Context, w *capability.Write, s Services, in DeployInput) (Run, error) {
	c, err := s.controller("deploy")
	if err != nil {
		return Run{}, err
	}
	return launch{
		name: "start the deployment",
		plan: in.child(s, in.Environment, func(parent Run) error {
			if parent.State != Success {
				return envelope.Failed.New("ci.not_green", "the state of run %d is %s, and only a green run is deployed", in.Number, parent.State)
			}
			return nil
		}),
		send: func(ctx context.Context, _ Run) (Run, error) {
			return c.Deploy(ctx, in.FullName, in.Number, in.Environment)
		},
	}.apply(ctx, w, s.CI, in.FullName)
})

// RunCancel stops a run.
var RunCancel = capability.DefineWrite(with(capability.BoundedMutation, capability.Spec{
	ID: "ci.run.cancel", Summary: "Stop a run that is queued or running", Destructive: true,
	Examples: []string{"mosaic ci run cancel 118"},
}), func(ctx context.Context, w *capability.Write, s Services, in RunInput) (Run, error) {
	c, err := s.controller("cancel")
	if err != nil {
		return Run{}, err
	}
	find := func(ctx context.Context, _ capability.None) ([]Run, error) {
		run, err := s.CI.Run(ctx, in.FullName, in.Number)
		if err != nil || run.State != Canceled {
			return nil, err
		}
		return []Run{run.Run}, nil
	}
	return capability.Once(ctx, w, capability.Step[capability.None, Run]{
		Name: "cancel the run", Find: find,
		Prepare: func(ctx context.Context) (none capability.None, _ error) {
			run, err := s.CI.Run(ctx, in.FullName, in.Number)
			if err == nil && !run.State.Active() {
				err = envelope.Failed.New("ci.already_ended", "run %d has already ended, as %s", in.Number, run.State)
			}
			return none, err
		},
		Send: func(ctx context.Context, _ capability.None) (Run, error) {
			if err := c.Cancel(ctx, in.FullName, in.Number); err != nil {
				return Run{}, err
			}
			run, err := s.CI.Run(ctx, in.FullName, in.Number)
			if err == nil && run.State != Canceled {
				err = envelope.Uncertain.New("provider.mismatch", "the provider took the request, but the run's state is %s", run.State)
			}
			return run.Run, capability.Unconfirmed(err)
		},
	})
})
