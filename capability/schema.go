package capability

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// SchemaOf returns the JSON Schema of t as mosaic marshals it.
func SchemaOf(t reflect.Type) *jsonschema.Schema {
	special := maps.Clone(standardSchemas())
	ownSchemas(t, special, map[reflect.Type]bool{})
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: special})
	if err != nil {
		panic(fmt.Sprintf("capability: %s has no JSON Schema: %v", t, err))
	}
	return schema
}

var standardSchemas = sync.OnceValue(func() map[reflect.Type]*jsonschema.Schema {
	return map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():      {Type: "string", Format: "date-time"},
		reflect.TypeFor[[]byte]():         {Type: "string", ContentEncoding: "base64"},
		reflect.TypeFor[jsontext.Value](): {Description: "Any JSON value"},
	}
})

// Schemer is implemented by a type whose JSON does not follow from its fields.
type Schemer interface {
	JSONSchema() *jsonschema.Schema
}

// ownSchemas collects the schema of each Schemer within t.
func ownSchemas(t reflect.Type, into map[reflect.Type]*jsonschema.Schema, seen map[reflect.Type]bool) {
	switch kind := t.Kind(); {
	case seen[t] || into[t] != nil:
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
		ownSchemas(t.Elem(), into, seen)
	case t.Implements(reflect.TypeFor[Schemer]()):
		into[t] = reflect.Zero(t).Interface().(Schemer).JSONSchema()
	case kind == reflect.Struct:
		seen[t] = true
		for sf := range t.Fields() {
			if sf.IsExported() || sf.Anonymous {
				ownSchemas(sf.Type, into, seen)
			}
		}
	}
}

// OutputSchema returns the JSON Schema of the result's data.
func (d *Definition) OutputSchema() *jsonschema.Schema { return loosen(SchemaOf(d.Out)) }

// ResultSchema returns the JSON Schema of the envelope, with any data.
func ResultSchema() *jsonschema.Schema {
	s := loosen(SchemaOf(reflect.TypeFor[envelope.Raw]()))
	for _, status := range envelope.Statuses() {
		s.Properties["status"].Enum = append(s.Properties["status"].Enum, string(status))
	}
	return s
}

// loosen fits a schema to output: later versions may add fields, and lists are never null.
func loosen(s *jsonschema.Schema) *jsonschema.Schema {
	if s == nil {
		return nil
	}
	if slices.Contains(s.Types, "array") {
		s.Type, s.Types = "array", nil
	}
	if s.Properties != nil {
		s.AdditionalProperties = nil
	}
	for _, property := range s.Properties {
		loosen(property)
	}
	loosen(s.Items)
	return s
}

// InputSchema returns the JSON Schema of the fields with any of the given roles, as
// one flat object.
func (d *Definition) InputSchema(roles ...Role) *jsonschema.Schema {
	object := &jsonschema.Schema{
		Type: "object", Properties: map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, f := range d.Fields() {
		if !slices.Contains(roles, f.Role) {
			continue
		}
		object.Properties[f.Name] = f.schema()
		object.PropertyOrder = append(object.PropertyOrder, f.Name)
		if f.Required && !f.Inferred {
			object.Required = append(object.Required, f.Name)
		}
	}
	if d.Mutates() && slices.Contains(roles, Argument) {
		object.Properties[DryRun] = &jsonschema.Schema{Type: "boolean", Description: "Check the call, and write nothing"}
	}
	return object
}

func (f Field) schema() *jsonschema.Schema {
	var s *jsonschema.Schema
	switch f.Kind {
	case Int, Bool:
		s = &jsonschema.Schema{Type: string(f.Kind)}
	case Strings:
		s = &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "string"}}
	case Document, Files:
		s = SchemaOf(f.Type)
	default:
		s = &jsonschema.Schema{Type: "string", WriteOnly: f.Kind == Secret}
	}
	s.Description = f.Help
	for _, choice := range f.Choices {
		if f.Kind == Strings {
			s.Items.Enum = append(s.Items.Enum, choice)
		} else {
			s.Enum = append(s.Enum, choice)
		}
	}
	if f.Default != "" && f.Role != Input && f.Kind != Strings {
		value, _ := f.Parse(f.Default)
		s.Default, _ = json.Marshal(value)
	}
	for rule := range strings.SplitSeq(f.rules, ",") {
		name, param, _ := strings.Cut(rule, "=")
		if bound, err := strconv.ParseFloat(param, 64); err == nil && f.Kind == Int && name == "min" {
			s.Minimum = &bound
		} else if err == nil && f.Kind == Int && name == "max" {
			s.Maximum = &bound
		}
	}
	return s
}
