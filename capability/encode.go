package capability

import (
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Put stores the wire value of a target or argument in req.
func (f Field) Put(req *envelope.Request, value any) {
	if f.Role == Target {
		req.Target[f.Name] = value
	} else {
		req.Arguments[f.Name] = value
	}
}

// encode spreads the struct in over req and the private input. Zero fields are left
// out, so that their defaults apply.
func (d *Definition) encode(in reflect.Value, req *envelope.Request) (envelope.Input, error) {
	input := envelope.Input{}
	for _, f := range d.Fields() {
		v := in.FieldByIndex(f.index)
		if v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0 {
			continue
		}
		var err error
		if v = reflect.Indirect(v); f.Role == Input {
			input[f.Name], err = f.marshal(v)
		} else {
			var value any
			value, err = f.wire(v)
			f.Put(req, value)
		}
		if err != nil {
			return nil, err
		}
	}
	return input, nil
}

func (f Field) marshal(v reflect.Value) (jsontext.Value, error) {
	value := v.Interface()
	if f.Kind == Secret {
		value = v.String() // a Secret marshals as its mask
	}
	raw, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return nil, f.Invalid(notUTF8)
	}
	return raw, nil
}

// Split sorts the members of one flat JSON object, each still encoded, into
// req and the private input.
func (d *Definition) Split(flat map[string]jsontext.Value, req *envelope.Request) envelope.Input {
	input := envelope.Input{}
	for name, raw := range flat {
		f, known := d.Field(name)
		var value any
		switch {
		case f.Role == Input:
			input[name] = raw
			continue
		case f.Kind == Strings && raw.Kind() == '[':
			value = string(raw)
		default:
			_ = json.Unmarshal(raw, &value) // raw is valid JSON, and Bind checks its type
		}
		if !known {
			f.Name = name // for Bind to refuse, unless it is DryRun
		}
		f.Put(req, value)
	}
	return input
}
