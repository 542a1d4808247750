package mcp

import (
	"reflect"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
)

// keywords is a schema without its methods.
type keywords jsonschema.Schema

var schemaOptions = sync.OnceValue(func() json.Options {
	return json.JoinOptions(json.OmitZeroStructFields(true), json.Deterministic(true), json.WithMarshalers(json.MarshalToFunc(encodeSchema)))
})

// flatten marshals a schema in one pass. The library's own method encodes each level
// again for every level above it, which was most of the time that a list of tools took.
func flatten(schema *jsonschema.Schema) jsontext.Value {
	raw, _ := json.Marshal(schema, schemaOptions()) // a schema that the kernel built always marshals
	return raw
}

func encodeSchema(enc *jsontext.Encoder, s *jsonschema.Schema) error {
	switch {
	case reflect.ValueOf(s).Elem().IsZero():
		return enc.WriteToken(jsontext.True)
	case s.Not != nil && reflect.ValueOf(s.Not).Elem().IsZero():
		return enc.WriteToken(jsontext.False)
	}
	whole := struct {
		Type any `json:"type"` // one name, or several
		*keywords
		Items *jsonschema.Schema `json:"items"`
	}{keywords: (*keywords)(s), Items: s.Items}
	if s.Type != "" {
		whole.Type = s.Type
	} else if s.Types != nil {
		whole.Type = s.Types
	}
	return json.MarshalEncode(enc, &whole)
}
