package registry

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

type object = map[string]jsontext.Value

// document is config.json, flattened to the known keys that hold a string.
type document struct {
	path      string
	values    map[string]string
	instances []string
	warnings  []envelope.Diagnostic
	problems  []error
}

func parseDocument(path string, data []byte) (*document, error) {
	d := &document{path: path, values: map[string]string{}}
	var top object
	if err := textfile.JSON(data, &top); err != nil {
		return nil, envelope.Invalid.New("config.invalid", "%s: %w", path, err)
	}
	if top == nil {
		return nil, envelope.Invalid.New("config.invalid", "%s must hold a JSON object", path)
	}
	// The version is checked first: under another schema, the other keys mean nothing.
	var marker *string
	if raw, ok := top["$schema"]; ok && (json.Unmarshal(raw, &marker) != nil || marker != nil && *marker != SchemaMarker) {
		return nil, envelope.Invalid.New("config.unsupported_schema",
			"%s: $schema must be %q or absent; a newer file needs a newer mosaic", path, SchemaMarker).At("$schema")
	}
	delete(top, "$schema")
	d.members("", top)
	return d, envelope.Join(d.problems...)
}

func (d *document) problem(code, key, format string, args ...any) {
	d.problems = append(d.problems, envelope.Invalid.New(code, "%s: %s %s", d.path, key, fmt.Sprintf(format, args...)).At(key))
}

func (d *document) members(prefix string, members object) {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		key, raw := prefix+name, members[name]
		switch {
		case prefix == instancesKey+".":
			d.instance(key, name, raw)
		case strings.Contains(name, "."): // not to be mistaken for a nested key
			d.unknown(key, raw)
		case key == "mosaicHome":
			if raw.Kind() != 'n' {
				d.problem("config.invalid", key, "is reserved; set it to null or remove it")
			}
		case d.isLeaf(key):
			d.leaf(key, raw)
		case isSection(key):
			d.section(key, raw)
		default:
			d.unknown(key, raw)
		}
	}
}

func (d *document) isLeaf(key string) bool {
	return slices.ContainsFunc(settings, func(s setting) bool { return s.key == key }) ||
		len(d.instances) > 0 && key == instanceSetting(d.instances[len(d.instances)-1]).key
}

func isSection(key string) bool {
	return key == "instances" || key == instancesKey ||
		slices.ContainsFunc(settings, func(s setting) bool { return strings.HasPrefix(s.key, key+".") })
}

func (d *document) instance(key, name string, raw jsontext.Value) {
	if !ValidInstanceName(name) {
		d.problem("config.invalid", key, "is not a valid instance name; use %s", InstanceNameRule)
		return
	}
	d.instances = append(d.instances, name)
	d.section(key, raw)
}

func (d *document) section(key string, raw jsontext.Value) {
	var members object
	if json.Unmarshal(raw, &members) != nil {
		d.problem("config.invalid", key, "must be an object")
	}
	d.members(key+".", members)
}

func (d *document) leaf(key string, raw jsontext.Value) {
	var value *string
	if json.Unmarshal(raw, &value) != nil {
		d.problem("config.invalid", key, "must be a string")
	} else if value != nil {
		d.values[key] = *value
	}
}

func (d *document) unknown(key string, raw jsontext.Value) {
	d.refuseForbidden(key, raw)
	d.warnings = append(d.warnings, envelope.Diagnostic{
		Code: "config.unknown_key", Field: key,
		Message: fmt.Sprintf("%s: the unknown key %q is ignored; correct its spelling or remove it", d.path, key),
	})
}

// refuseForbidden looks at any depth, since a credential is no safer under a typo.
func (d *document) refuseForbidden(key string, raw jsontext.Value) {
	if why := forbidden(key); why != "" {
		d.problem("config.forbidden_key", key, "is forbidden, so remove it: %s", why)
		return
	}
	var members object
	var elements []jsontext.Value
	_, _ = json.Unmarshal(raw, &members), json.Unmarshal(raw, &elements) // at most one fits
	for _, name := range slices.Sorted(maps.Keys(members)) {
		d.refuseForbidden(key+"."+name, members[name])
	}
	for i, element := range elements {
		d.refuseForbidden(fmt.Sprintf("%s[%d]", key, i), element)
	}
}
