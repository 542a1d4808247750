package daemon

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/adapter/mcpclient"
	"github.com/mosaicstack/mosaic/adapter/sandbox"
	"github.com/mosaicstack/mosaic/adapter/webfetch"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/memory"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/capability/workspace"
	"github.com/mosaicstack/mosaic/policy"
)

// DefaultEmbeddingModel makes embeddings unless Config names another.
const DefaultEmbeddingModel = "text-embedding-3-small"

// agentPorts serves chat, memory, logs and the agent's own tools.
func (d *Daemon) agentPorts() capability.Ports {
	providers := &model.Providers{Vault: d.secrets, Host: d.config.Host}
	if d.config.Models != nil {
		providers.Connect = d.config.Models(d.shared.HTTP.Standard(0))
	}
	return capability.Ports{
		capability.Supply(providers),
		capability.Supply(&chat.Desk{
			Store: d.db.Conversations(), Providers: providers, Catalog: d.catalog, Policy: d.policies.Current, As: d.onBehalfOf, Attend: d.attendActor, Open: d.calls,
		}),
		capability.Supply(d.db.Memory()),
		capability.Supply(memory.Desk{Store: d.db.Memory(), Providers: providers, Model: cmp.Or(d.config.EmbeddingModel, DefaultEmbeddingModel)}),
		capability.Supply(d.db.Logs()),
		capability.Supply(d.db.Toolshed()),
		capability.Supply(&bridge.Desk{Register: d.db.Toolshed(), Vault: d.secrets, Catalog: d.catalog}),
		capability.Supply(mcpclient.Client{HTTP: d.shared.HTTP.Standard(0)}),
		capability.Supply(workbench{d}),
		capability.Provide(func(_ context.Context, call *capability.Invocation) (webfetch.Browser, error) {
			return webfetch.Browser{Invoker: d.onBehalfOf(call.Actor), TLS: d.config.TLS}, nil
		}),
	}
}

// onBehalfOf returns an Invoker for calls that follow from one of an actor's. Each has the
// rights that the actor has by then, but never a higher role than it was given here.
func (d *Daemon) onBehalfOf(actor policy.Actor) capability.Invoker {
	return capability.InvokerFunc(func(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
		now, err := actor, d.db.Refresh(ctx)
		if err == nil {
			now, err = d.current(ctx, actor)
		}
		if err != nil {
			return d.engine.Refuse(ctx, actor, req, err)
		}
		return d.engine.Invoke(context.WithValue(ctx, byAgentKey{}, true), now, req, input)
	})
}

// byAgentKey marks the context of a call that is made on an actor's behalf.
type byAgentKey struct{}

func (d *Daemon) current(ctx context.Context, actor policy.Actor) (policy.Actor, error) {
	if actor.Kind == policy.Seat {
		return d.seatActor(actor.Name)
	}
	if actor.Kind != policy.User {
		return actor, nil
	}
	user, err := d.accounts.User(ctx, actor.Name)
	if user.Banned || envelope.StatusOf(err) == envelope.Failed {
		err = envelope.Denied.New("identity.disabled", "this user is banned or deleted")
	}
	if err == nil && user.Role != policy.AdminRole {
		actor.Lane = policy.UserRole
	}
	return actor, err
}

// workbench implements workspace.Bench.
type workbench struct{ *Daemon }

func (d workbench) Run(ctx context.Context, name string, command []string, stdin string) (workspace.Output, error) {
	call := capability.Current(ctx)
	if call.Actor.Kind == policy.Seat && call.Actor.Name != name {
		return workspace.Output{}, envelope.Denied.New("policy.denied", "a seat can work only as itself").At("seat")
	}
	s, err := identity.Find(d.seats, name)
	if err == nil {
		_, err = d.seatActor(name)
	}
	program, missing := findProgram()
	if err = cmp.Or(err, missing); err != nil {
		return workspace.Output{}, err
	}
	// The workspace lies in the state folder, so what must stay hidden there is named more closely.
	private := slices.Concat(d.privatePaths()[1:], []string{d.State.KeyFile(), d.State.OperatorSocket()})
	plan := seat.Plan{Command: command, Options: seat.Options{Size: seat.DefaultSize}}
	plan.Workspace = d.State.path("workspaces", name, strings.ReplaceAll(url.PathEscape(call.Actor.String()), ":", "-"))
	if plan.Boundary, err = d.survey(s, private); err != nil {
		return workspace.Output{}, err
	}
	if err := os.MkdirAll(plan.Workspace, 0o700); err != nil {
		return workspace.Output{}, envelope.Unavailable.New("seat.unwritable", "cannot make the workspace: %w", err)
	}
	return sandbox.Sandbox{Program: program, Host: d.config.Host}.Capture(ctx, plan, stdin)
}
