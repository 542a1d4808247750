package httpapi

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

type schema = jsonschema.Schema

type openAPI struct {
	OpenAPI string `json:"openapi"`
	Info    struct {
		Title   string `json:"title"`
		Version string `json:"version"`
	} `json:"info"`
	Paths      map[string]map[string]route `json:"paths"`
	Components struct {
		Schemas map[string]*schema `json:"schemas"`
	} `json:"components"`
}

type route struct {
	OperationID string             `json:"operationId"`
	Summary     string             `json:"summary"`
	Parameters  []parameter        `json:"parameters,omitzero"`
	RequestBody message            `json:"requestBody,omitzero"`
	Responses   map[string]message `json:"responses"`
}

type message struct {
	Description string           `json:"description"`
	Required    bool             `json:"required,omitzero"`
	Content     map[string]media `json:"content"`
}

type media struct {
	Schema *schema `json:"schema"`
}

func ref(name string) *schema { return &schema{Ref: "#/components/schemas/" + name} }

func constant(value any) *schema { return &schema{Const: &value} }

func asJSON(description string, s *schema) message {
	return message{Description: description, Content: map[string]media{"application/json": {s}}}
}

// OpenAPI returns the OpenAPI 3.1 document for every capability that mosaicd runs.
func OpenAPI(catalog capability.Catalog) []byte {
	doc := openAPI{OpenAPI: "3.1.0"}
	doc.Info.Title, doc.Info.Version = "mosaicd", strconv.Itoa(envelope.SchemaVersion)
	doc.Components.Schemas = map[string]*schema{"Result": capability.ResultSchema()}
	doc.Paths = map[string]map[string]route{}
	calls, results := &schema{}, &schema{}
	for _, d := range catalog.All() {
		if d.Place == capability.OnSeat {
			continue
		}
		call, result := d.ID+".call", d.ID+".result"
		doc.Components.Schemas[call] = callSchema(d)
		doc.Components.Schemas[result] = &schema{AllOf: []*schema{ref("Result"), {
			Type: "object", Properties: map[string]*schema{"capabilityId": constant(d.ID), "data": d.OutputSchema()},
		}}}
		calls.OneOf, results.OneOf = append(calls.OneOf, ref(call)), append(results.OneOf, ref(result))
		if d.Route != "" {
			doc.addRoute(d)
		}
	}
	invoke := route{OperationID: "invoke", Summary: "Call a capability", RequestBody: asJSON("The request and its private input", calls), Responses: responses(results)}
	invoke.RequestBody.Required = true
	doc.Paths["/v1/invoke"] = map[string]route{"post": invoke}
	text, _ := json.Marshal(doc, json.Deterministic(true)) // schemas that the kernel built always marshal
	return text
}

func responses(success *schema) map[string]message {
	all := map[string]message{"200": asJSON("succeeded", success)}
	all["200"].Content[envelope.StreamType] = media{&schema{
		Type: "string", Description: `If accepted, and the call reports progress: lines of {"progress": ...}, then a result of any verdict`,
	}}
	for status, meaning := range map[string]string{
		"400": "invalid", "401": "denied: not signed in", "403": "denied", "404": "failed: not found", "409": "failed: conflict",
		"422": "failed", "424": "uncertain: never send the write under a new key", "503": "unavailable",
	} {
		all[status] = asJSON(meaning, ref("Result"))
	}
	return all
}

func callSchema(d *capability.Definition) *schema {
	request := capability.SchemaOf(reflect.TypeFor[envelope.Request]())
	request.Required = []string{"schemaVersion", "capabilityId"}
	request.Properties["schemaVersion"], request.Properties["capabilityId"] = constant(envelope.SchemaVersion), constant(d.ID)
	call := &schema{
		Type: "object", Description: d.Purpose(), Deprecated: d.Deprecated != "",
		Properties: map[string]*schema{"request": request}, Required: []string{"request"},
	}
	add := func(to *schema, name string, role capability.Role) {
		if to.Properties[name] = wireSchema(d, role); len(to.Properties[name].Required) > 0 {
			to.Required = append(to.Required, name)
		}
	}
	add(request, "target", capability.Target)
	add(request, "arguments", capability.Argument)
	add(call, "input", capability.Input)
	return call
}

// wireSchema differs from what a tool takes: nothing is inferred here, and a list is text.
func wireSchema(d *capability.Definition, role capability.Role) *schema {
	s := d.InputSchema(role)
	for _, f := range d.Fields() {
		if f.Role == role && f.Required && !slices.Contains(s.Required, f.Name) {
			s.Required = append(s.Required, f.Name)
		}
		if f.Role == role && f.Kind == capability.Strings {
			s.Properties[f.Name] = &schema{Type: "string", Description: f.Help, ContentMediaType: "application/json", ContentSchema: s.Properties[f.Name]}
		}
	}
	return s
}
