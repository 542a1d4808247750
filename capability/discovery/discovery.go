// Package discovery lets callers find out which capabilities exist and which they may use.
package discovery

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/policy"
)

// Directory is the catalog as the calling actor meets it. The engine supplies it.
type Directory struct {
	Catalog capability.Catalog
	// Allows reports whether the actor could call a capability on some target.
	Allows func(*capability.Definition) bool
}

// Summary is a capability in a list.
type Summary struct {
	ID      string            `json:"id" view:"column"`
	Command string            `json:"command"`
	Effect  capability.Effect `json:"effect" view:"column"`
	// Allowed says that the caller may use it, on at least some targets.
	Allowed bool   `json:"allowed" view:"column"`
	Summary string `json:"summary" view:"flex"`
}

// Description is everything that the catalog holds about a capability.
type Description struct {
	ID              string                      `json:"id"`
	CommandPath     []string                    `json:"commandPath"`
	Summary         string                      `json:"summary"`
	Description     string                      `json:"description,omitzero"`
	Effect          capability.Effect           `json:"effect"`
	Idempotency     capability.Idempotency      `json:"idempotency"`
	CredentialClass *capability.CredentialClass `json:"credentialClass"`
	RequiredScopes  []string                    `json:"requiredScopes"`
	Access          policy.Access               `json:"access,omitzero"`
	RunsIn          capability.Place            `json:"runsIn,omitzero"`
	// AuditRequired says that mosaicd will not run it without a durable record.
	AuditRequired bool `json:"auditRequired"`
	// Tool says that it is offered to agents as an MCP tool.
	Tool        bool   `json:"tool"`
	Destructive bool   `json:"destructive"`
	TimeoutMs   int64  `json:"timeoutMs"`
	AdapterID   string `json:"adapterId"`
	Deprecation string `json:"deprecation"`
	// TargetSchema covers the target; InputSchema the arguments and private input.
	TargetSchema  jsontext.Value `json:"targetSchema" view:"block"`
	InputSchema   jsontext.Value `json:"inputSchema" view:"block"`
	PrivateFields []string       `json:"privateFields"`
	OutputSchema  jsontext.Value `json:"outputSchema" view:"block"`
}

// Describe returns the description of d.
func Describe(d *capability.Definition) Description {
	description := Description{
		ID: d.ID, CommandPath: strings.Fields(d.Path), Summary: d.Summary, Description: d.Description,
		Effect: d.Effect, Idempotency: d.Idempotency, RequiredScopes: d.Scopes, Access: d.Access, RunsIn: d.Place,
		AuditRequired: d.Place != capability.OnSeat, Tool: !d.NotATool, Destructive: d.Destructive,
		TimeoutMs: d.Timeout.Milliseconds(), AdapterID: d.Port.String(), Deprecation: "active",
		TargetSchema: marshal(d.InputSchema(capability.Target)),
		InputSchema:  marshal(d.InputSchema(capability.Argument, capability.Input)),
		OutputSchema: marshal(d.OutputSchema()),
	}
	for _, f := range d.Fields() {
		if f.Role == capability.Input {
			description.PrivateFields = append(description.PrivateFields, f.Name)
		}
	}
	if d.Credential != capability.NoCredential {
		description.CredentialClass = &d.Credential
	}
	if d.Deprecated != "" {
		description.Deprecation = "deprecated"
	}
	return description
}

func marshal(schema *jsonschema.Schema) jsontext.Value {
	raw, _ := json.Marshal(schema) // a schema that the kernel built always marshals
	return raw
}

// ListInput selects capabilities.
type ListInput struct {
	Limit int  `json:"limit" role:"argument" validate:"omitempty,min=1" help:"Most items to return (default: no limit)"`
	All   bool `json:"all" role:"argument" help:"Include those that you may not use"`
}

// List lists the capabilities that the caller may use.
var List = capability.Define(capability.Spec{
	ID: "capability.list", Summary: "List what you may do",
	Examples: []string{"mosaic capability list", "mosaic capability list --all --format json"},
	Effect:   capability.Read, Access: policy.Anyone,
}, func(_ context.Context, dir Directory, in ListInput) (capability.List[Summary], error) {
	var items []Summary
	for _, d := range dir.Catalog.All() {
		if allowed := dir.Allows(d); allowed || in.All {
			items = append(items, Summary{d.ID, "mosaic " + d.Path, d.Effect, allowed, d.Summary})
		}
	}
	return capability.Paged(items, capability.Page{Limit: in.Limit, All: in.Limit == 0}), nil
})

// ViewInput names a capability.
type ViewInput struct {
	ID string `json:"id" role:"target,positional" validate:"required,max=128" help:"Capability id, such as git.issue.view"`
}

// View describes one capability.
var View = capability.Define(capability.Spec{
	ID: "capability.view", Summary: "Describe a capability, with its JSON Schemas",
	Examples: []string{"mosaic capability view git.issue.comment --format json"},
	Effect:   capability.Read, Access: policy.Anyone,
}, func(_ context.Context, dir Directory, in ViewInput) (Description, error) {
	d, err := Find(dir.Catalog, in.ID, "id")
	if err != nil {
		return Description{}, err
	}
	return Describe(d), nil
})

// Find returns the capability that a caller named in the given field.
func Find(catalog capability.Catalog, id, field string) (*capability.Definition, error) {
	if d := catalog.Lookup(id); d != nil {
		return d, nil
	}
	return nil, envelope.Invalid.New("capability.unknown", "no capability has the id %q; %s", id, suggest.Hint(id, catalog.IDs())).At(field)
}

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"capability": "Discover what mosaic can do", "mcp": "Serve capabilities to agents as tools"},
	Capabilities: []capability.Entry{List, View},
}
