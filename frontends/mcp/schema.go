package mcp

import (
	"errors"
	"reflect"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
)

// usual holds the few keywords that nearly every schema keeps to.
type usual struct {
	Type        any                           `json:"type"` // one name, or several
	Description string                        `json:"description"`
	Format      string                        `json:"format"`
	Default     jsontext.Value                `json:"default"`
	Enum        []any                         `json:"enum"`
	Minimum     *float64                      `json:"minimum"`
	Maximum     *float64                      `json:"maximum"`
	Items       *jsonschema.Schema            `json:"items"`
	Properties  map[string]*jsonschema.Schema `json:"properties"`
	Required    []string                      `json:"required"`
	Others      *jsonschema.Schema            `json:"additionalProperties"`
}

var schemaOptions = sync.OnceValue(func() json.Options {
	return json.JoinOptions(json.OmitZeroStructFields(true), json.Deterministic(true), json.WithMarshalers(json.MarshalToFunc(encodeSchema)))
})

// flatten marshals a schema in one pass. The library's own method goes through some sixty keywords,
// and encodes each level again for every level above it, which would be most of a list's time.
func flatten(schema *jsonschema.Schema) jsontext.Value {
	raw, _ := json.Marshal(schema, schemaOptions()) // a schema that the kernel built always marshals
	return raw
}

func encodeSchema(enc *jsontext.Encoder, s *jsonschema.Schema) error {
	switch {
	case empty(s):
		return enc.WriteToken(jsontext.True)
	case s.Not != nil && empty(s.Not):
		return enc.WriteToken(jsontext.False)
	}
	rest := *s
	u := usual{
		Description: take(&rest.Description), Format: take(&rest.Format), Default: jsontext.Value(take(&rest.Default)), Enum: take(&rest.Enum),
		Minimum: take(&rest.Minimum), Maximum: take(&rest.Maximum), Items: take(&rest.Items),
		Properties: take(&rest.Properties), Required: take(&rest.Required), Others: take(&rest.AdditionalProperties),
	}
	if s.Type != "" {
		u.Type = take(&rest.Type)
	} else if s.Types != nil {
		u.Type = take(&rest.Types)
	}
	if rest.PropertyOrder = nil; !empty(&rest) {
		return errors.ErrUnsupported // which leaves this level to the library
	}
	return json.MarshalEncode(enc, &u)
}

func empty(s *jsonschema.Schema) bool { return reflect.ValueOf(s).Elem().IsZero() }

// take returns what a field holds, and clears it.
func take[T any](field *T) (value T) {
	value, *field = *field, value
	return value
}
