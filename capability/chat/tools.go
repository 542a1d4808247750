package chat

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/playbook"
	"github.com/mosaicstack/mosaic/policy"
)

// maxTools is the most that OpenAI takes.
const maxTools = 128

const persona = "You are the assistant in mosaic, which lets people and agents work on repositories safely. " +
	"You act with the rights of the person you talk to. Answer in Markdown.\n\n" + capability.Verdicts

// actingAs returns as whom the agent would call a capability, and whether it is offered at all.
// Text that a model reads can steer it. So it never gets administration or a privileged
// write, and a seat's or a worker's shell only by a grant, even when it works for an admin.
func (d *Desk) actingAs(actor policy.Actor, c *capability.Definition) (policy.Actor, bool) {
	switch domain, _, _ := strings.Cut(c.ID, "."); {
	case domain == "workspace" && actor.Kind == policy.User:
		actor.Lane = policy.UserRole
	case domain == "workspace" && actor.Kind == policy.Seat, c == playbook.View.Definition, c == bridge.ToolCall.Definition:
	case c.NotATool, c.Place == capability.OnSeat, c.Access == policy.Operators, c.Effect == capability.PrivilegedMutation,
		c.ID == brain.DispatchID && actor.Administers(),
		slices.Contains([]string{"agent", "capability", "mcp", "workspace"}, domain):
		return actor, false
	}
	return actor, d.Policy().Decide(policy.Query{Actor: actor, Capability: c.ID, Access: c.Access, Partial: true}).Allowed
}

// kit is the tools of one actor under one policy.
type kit struct {
	policy  *policy.Policy
	tools   []model.Tool
	toolbox toolbox
}

func (k *kit) add(tool model.Tool, invoker capability.Invoker, request func([]byte) (envelope.Request, envelope.Input, error)) {
	k.tools = append(k.tools, tool)
	k.toolbox[tool.Name] = func(ctx context.Context, arguments []byte) envelope.Raw {
		req, input, err := request(arguments)
		if err != nil {
			return envelope.Refuse(req, err)
		}
		req.CorrelationID = capability.Current(ctx).CorrelationID
		return invoker.Invoke(capability.WithProgress(ctx, nil), req, input)
	}
}

// kitOf returns the capabilities that an actor's agent is offered. Its replies share them.
func (d *Desk) kitOf(actor policy.Actor) *kit {
	k := &kit{policy: d.Policy(), toolbox: toolbox{}}
	if known, ok := d.kits.Load(actor); ok && known.(*kit).policy == k.policy {
		return known.(*kit)
	}
	for _, c := range d.Catalog.All() {
		if as, offered := d.actingAs(actor, c); offered && c != bridge.ToolCall.Definition {
			k.add(d.describe(c), d.As(as), func(arguments []byte) (envelope.Request, envelope.Input, error) {
				req := envelope.NewRequest(c.ID)
				input, err := c.Flat(arguments, &req)
				return req, input, err
			})
		}
	}
	d.kits.Store(actor, k)
	return k
}

// equip gives the agent its instructions and its tools.
func (a *agent) equip(ctx context.Context) error {
	call := capability.Current(ctx)
	k := a.kitOf(call.Actor)
	if _, offered := a.actingAs(call.Actor, bridge.ToolCall.Definition); offered {
		k = k.withBridged(ctx, a.As(call.Actor))
	}
	if over := len(k.tools) - maxTools; over > 0 {
		call.Note("chat.too_many_tools", "%d tools were left out, since a model takes %d; narrow your grants", over, maxTools)
	}
	a.toolbox, a.request.Tools, a.request.System = k.toolbox, k.tools[:min(len(k.tools), maxTools)], persona
	shelf, err := capability.Open[playbook.Shelf](ctx, call)
	if err == nil && a.toolbox[capability.ToolName(playbook.View.ID)] != nil {
		a.request.System += playbook.Advertise(ctx, shelf)
	}
	return err
}

func (d *Desk) describe(definition *capability.Definition) model.Tool {
	tool, ok := d.tools.Load(definition)
	if !ok {
		schema, _ := json.Marshal(definition.FlatSchema()) // a schema that the kernel built always marshals
		tool, _ = d.tools.LoadOrStore(definition, model.Tool{Name: capability.ToolName(definition.ID), Description: definition.Purpose(), Schema: schema})
	}
	return tool.(model.Tool)
}

// withBridged returns a copy of k that has the tools of outside servers too.
func (k *kit) withBridged(ctx context.Context, invoker capability.Invoker) *kit {
	desk, err := capability.Open[*bridge.Desk](ctx, capability.Current(ctx))
	if err != nil {
		return k
	}
	k = &kit{k.policy, slices.Clip(k.tools), maps.Clone(k.toolbox)}
	for _, tool := range desk.Tools(ctx) {
		target := map[string]string{"server": tool.Server, "tool": tool.Name}
		if !k.policy.Decide(policy.Query{Actor: capability.Current(ctx).Actor, Capability: bridge.ToolCall.ID, Access: bridge.ToolCall.Access, Target: target}).Allowed {
			continue
		}
		k.add(model.Tool{Name: tool.Alias, Description: tool.Description, Schema: tool.Schema}, invoker, func(arguments []byte) (envelope.Request, envelope.Input, error) {
			if len(arguments) > 0 && !jsontext.Value(arguments).IsValid() {
				return envelope.NewRequest(bridge.ToolCall.ID), nil, envelope.Invalid.New("input.invalid", "the arguments must be one JSON object")
			}
			return bridge.ToolCall.Request(bridge.CallInput{Server: tool.Server, Tool: tool.Name, Arguments: arguments})
		})
	}
	return k
}
