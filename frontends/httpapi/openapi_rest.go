package httpapi

import (
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
)

type parameter struct {
	Name     string  `json:"name"`
	In       string  `json:"in"`
	Required bool    `json:"required,omitzero"`
	Schema   *schema `json:"schema"`
}

// addRoute describes a capability's REST route.
func (doc *openAPI) addRoute(d *capability.Definition) {
	method, path, _ := strings.Cut(d.Route, " ")
	r := route{OperationID: d.ID, Summary: d.Summary, Responses: responses(ref(d.ID + ".result"))}
	r.Parameters = []parameter{{Name: correlationHeader, In: "header", Schema: &schema{Type: "string"}}}
	if d.Mutates() {
		r.Parameters = append(r.Parameters, parameter{Name: keyHeader, In: "header", Schema: &schema{Type: "string"}})
	}
	body, hasBody := d.InputSchema(capability.Target, capability.Argument, capability.Input), method != "GET" && method != "DELETE"
	for _, f := range d.Fields() {
		p := parameter{Name: f.Name, In: "query", Required: f.Required, Schema: body.Properties[f.Name]}
		if slices.Contains(pathFields(path), f.Name) {
			p.In, p.Required = "path", true
		} else if hasBody {
			continue
		}
		r.Parameters = append(r.Parameters, p)
		delete(body.Properties, f.Name)
		body.Required = slices.DeleteFunc(body.Required, func(name string) bool { return name == f.Name })
	}
	if hasBody {
		r.RequestBody = asJSON("The other fields", body)
		r.RequestBody.Required = len(body.Required) > 0
	}
	if doc.Paths[path] == nil {
		doc.Paths[path] = map[string]route{}
	}
	doc.Paths[path][strings.ToLower(method)] = r
}
