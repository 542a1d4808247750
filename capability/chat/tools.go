package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/playbook"
	"github.com/mosaicstack/mosaic/policy"
)

const (
	// maxTools is the most that OpenAI takes.
	maxTools = 128
	// maxResult is the most bytes of a tool's result that a model is shown.
	maxResult = 48 << 10
)

const persona = "You are the assistant in mosaic, which lets people and agents work on repositories safely. " +
	"You act with the rights of the person you talk to. Answer in Markdown.\n\n" + capability.Verdicts

// toolbox makes a model's calls. It has a function for each tool's name.
type toolbox map[string]func(ctx context.Context, arguments []byte) envelope.Raw

// actingAs returns as whom the agent would call a capability, and whether it is offered at all.
// Text that a model reads can steer it. So it never gets administration or a privileged
// write, and a seat's shell only by a grant, even when it works for an admin.
func (d *Desk) actingAs(actor policy.Actor, c *capability.Definition) (policy.Actor, bool) {
	switch domain, _, _ := strings.Cut(c.ID, "."); {
	case domain == "workspace" && actor.Kind == policy.User:
		actor.Lane = policy.UserRole
	case domain == "workspace" && actor.Kind == policy.Seat, c == playbook.View.Definition, c == bridge.ToolCall.Definition:
	case c.NotATool, c.Place == capability.OnSeat, c.Access == policy.Operators, c.Effect == capability.PrivilegedMutation,
		slices.Contains([]string{"agent", "capability", "mcp", "workspace"}, domain):
		return actor, false
	}
	return actor, d.Policy().Decide(policy.Query{Actor: actor, Capability: c.ID, Access: c.Access, Partial: true}).Allowed
}

// equip gives the agent its instructions and its tools.
func (a *agent) equip(ctx context.Context) error {
	call := capability.Current(ctx)
	a.toolbox, a.request.System = toolbox{}, persona
	for _, c := range a.Catalog.All() {
		if actor, offered := a.actingAs(call.Actor, c); offered && c != bridge.ToolCall.Definition {
			a.offer(a.describe(c), actor, func(arguments []byte) (envelope.Request, envelope.Input, error) {
				req := envelope.NewRequest(c.ID)
				input, err := c.Flat(arguments, &req)
				return req, input, err
			})
		}
	}
	if _, offered := a.actingAs(call.Actor, bridge.ToolCall.Definition); offered {
		a.offerBridged(ctx)
	}
	if over := len(a.request.Tools) - maxTools; over > 0 {
		call.Note("chat.too_many_tools", "%d tools were left out, since a model takes %d; narrow your grants", over, maxTools)
		a.request.Tools = a.request.Tools[:maxTools]
	}
	shelf, err := capability.Open[playbook.Shelf](ctx, call)
	if err == nil && a.toolbox[capability.ToolName(playbook.View.ID)] != nil {
		a.request.System += playbook.Advertise(ctx, shelf)
	}
	return err
}

func (a *agent) offer(tool model.Tool, actor policy.Actor, request func([]byte) (envelope.Request, envelope.Input, error)) {
	a.request.Tools = append(a.request.Tools, tool)
	a.toolbox[tool.Name] = func(ctx context.Context, arguments []byte) envelope.Raw {
		req, input, err := request(arguments)
		if err != nil {
			return envelope.Refuse(req, err)
		}
		req.CorrelationID = capability.Current(ctx).CorrelationID
		return a.As(actor).Invoke(capability.WithProgress(ctx, nil), req, input)
	}
}

func (d *Desk) describe(definition *capability.Definition) model.Tool {
	tool, ok := d.tools.Load(definition)
	if !ok {
		schema, _ := json.Marshal(definition.FlatSchema()) // a schema that the kernel built always marshals
		tool, _ = d.tools.LoadOrStore(definition, model.Tool{Name: capability.ToolName(definition.ID), Description: definition.Purpose(), Schema: schema})
	}
	return tool.(model.Tool)
}

func (a *agent) offerBridged(ctx context.Context) {
	call := capability.Current(ctx)
	desk, err := capability.Open[*bridge.Desk](ctx, call)
	if err != nil {
		return
	}
	for _, tool := range desk.Tools(ctx) {
		a.offer(model.Tool{Name: tool.Alias, Description: tool.Description, Schema: tool.Schema}, call.Actor, func(arguments []byte) (envelope.Request, envelope.Input, error) {
			if len(arguments) > 0 && !jsontext.Value(arguments).IsValid() {
				return envelope.NewRequest(bridge.ToolCall.ID), nil, envelope.Invalid.New("input.invalid", "the arguments must be one JSON object")
			}
			return bridge.ToolCall.Request(bridge.CallInput{Server: tool.Server, Tool: tool.Name, Arguments: arguments})
		})
	}
}

// use makes a call, and returns its result for the model.
func (t toolbox) use(ctx context.Context, call model.Call) model.Message {
	res := t.invoke(ctx, call)
	text, _ := json.Marshal(struct { // it is made of JSON and cleaned text
		Status      envelope.Status       `json:"status"`
		Data        jsontext.Value        `json:"data,omitzero"`
		Diagnostics []envelope.Diagnostic `json:"diagnostics,omitempty"`
		Key         string                `json:"idempotencyKey,omitzero"`
	}{res.Status, res.Data, res.Diagnostics, res.IdempotencyKey})
	if len(text) > maxResult {
		text = fmt.Appendf(text[:maxResult], "… (cut from %d bytes; ask for less)", len(text))
	}
	return model.Message{Role: model.ToolResult, CallID: call.ID, Verdict: string(res.Status), Content: string(text)}
}

func (t toolbox) invoke(ctx context.Context, call model.Call) envelope.Raw {
	switch {
	case ctx.Err() != nil:
		return envelope.Refuse(envelope.Request{}, envelope.Unavailable.New("call.canceled", "the reply was stopped before this call was made"))
	case t[call.Name] == nil:
		return envelope.Refuse(envelope.Request{}, envelope.Denied.New("capability.unknown", "you have no such tool"))
	}
	return t[call.Name](ctx, []byte(strings.TrimSpace(call.Arguments)))
}
