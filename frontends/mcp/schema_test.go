package mcp

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/catalog"
)

func TestFlattenAgreesWithTheLibrary(t *testing.T) {
	is := is.New(t)
	for _, d := range catalog.All().All() {
		for _, schema := range []*jsonschema.Schema{d.InputSchema(capability.Target, capability.Argument, capability.Input), d.OutputSchema()} {
			text, err := json.Marshal(schema)
			is.NoErr(err)
			got, want := flatten(schema), jsontext.Value(text)
			is.NoErr(got.Canonicalize())
			is.NoErr(want.Canonicalize())
			is.Equal(strings.ReplaceAll(string(got), `"properties":{},`, ""), strings.ReplaceAll(string(want), `"properties":{},`, ""))
		}
	}
}
