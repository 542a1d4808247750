package capability

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// Bound is a request that has been decoded, checked and made canonical.
type Bound struct {
	*Definition
	// Target, Arguments and Input are encoded again from the value that the handler
	// will get, so that policy, the ledger and the handler cannot see different things.
	Target, Arguments envelope.Scalars
	Input             envelope.Input
	DryRun            bool

	in reflect.Value // a pointer to the input struct
}

// Bind decodes and validates a call. It reports every problem that it finds.
func (d *Definition) Bind(req envelope.Request, input envelope.Input) (*Bound, error) {
	return bind(d, req, input, validate)
}

// Rebind restores a call from the ledger, which keeps no private input: each text
// named in withheld gets a placeholder, and other inputs stay empty.
func (d *Definition) Rebind(req envelope.Request, withheld []string) (*Bound, error) {
	input := envelope.Input{}
	for _, name := range withheld {
		if f, _ := d.Field(name); f.Kind == Text || f.Kind == Secret {
			input[name] = jsontext.Value(`"` + placeholder + `"`)
		}
	}
	return bind(d, req, input, func(*Definition, reflect.Value) error { return nil })
}

func bind(d *Definition, req envelope.Request, input envelope.Input, check func(*Definition, reflect.Value) error) (*Bound, error) {
	b := &Bound{Definition: d, in: reflect.New(d.In)}
	problems := slices.Concat(
		misplaced(d, Target, req.Target), misplaced(d, Argument, req.Arguments), misplaced(d, Input, input))
	for _, f := range d.Fields() {
		problems = append(problems, f.set(b.in.Elem().FieldByIndex(f.index), req, input))
	}
	if value := req.Arguments[DryRun]; value != nil {
		problems = append(problems, Field{Name: DryRun, Kind: Bool}.setScalar(reflect.ValueOf(&b.DryRun).Elem(), value))
	}
	if err := envelope.Join(problems...); err != nil {
		return nil, err
	}
	if err := check(d, b.in); err != nil {
		return nil, err
	}
	if err := canonicalize(b.in.Elem()); err != nil {
		return nil, envelope.Classify(err, envelope.Invalid)
	}
	canonical := envelope.Request{Target: envelope.Scalars{}, Arguments: envelope.Scalars{}}
	var err error
	b.Input, err = d.encode(b.in.Elem(), &canonical)
	b.Target, b.Arguments = canonical.Target, canonical.Arguments
	return b, err
}

// misplaced refuses each sent field that is unknown or has another role.
func misplaced[M ~map[string]V, V any](d *Definition, role Role, sent M) (problems []error) {
	const most = 10
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		switch f, known := d.Field(name); {
		case f.Role == role, name == DryRun && role == Argument && d.Mutates():
		case len(problems) == most:
			return problems
		case known:
			problems = append(problems, f.Invalid("must be sent under "+string(f.Role)+", not "+string(role)))
		default:
			problems = append(problems, d.unknownField(name))
		}
	}
	return problems
}

func (d *Definition) unknownField(name string) error {
	if !envelope.ValidID(name) {
		name = "?"
	}
	var names []string
	for _, f := range d.Fields() {
		names = append(names, f.Name)
	}
	return envelope.Invalid.New("input.unknown_field", "%s has no field %q; %s", d.ID, name, suggest.Hint(name, names)).At(name)
}

func (f Field) set(v reflect.Value, req envelope.Request, input envelope.Input) error {
	if f.Role == Input {
		return f.setInput(v, input[f.Name])
	}
	value := req.Arguments[f.Name]
	if f.Role == Target {
		value = req.Target[f.Name]
	}
	if value == nil && f.Default != "" {
		value, _ = f.Parse(f.Default)
	}
	if value == nil {
		return nil
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(f.Type))
	}
	return f.setScalar(reflect.Indirect(v), value)
}

func (f Field) setInput(v reflect.Value, raw jsontext.Value) error {
	if raw == nil {
		return nil
	}
	if err := textfile.Strict(raw, v.Addr().Interface()); err != nil {
		_, problem := textfile.Explain(err)
		return f.Invalid("is malformed: " + problem)
	}
	size := len(raw)
	switch v = reflect.Indirect(v); {
	case !v.IsValid():
	case f.Kind == Files:
		size = 0
		for _, file := range v.Interface().([]File) {
			size += len(file.Content)
		}
	case f.Kind == Secret:
		v.SetString(strings.TrimSpace(v.String())) // a file or `echo` ends it with a newline
		size = v.Len()
	case f.Kind == Text:
		size = v.Len()
		if f.Required && strings.TrimSpace(v.String()) == "" {
			return f.Invalid("is empty; give it some text")
		}
	}
	if size > f.Kind.Limit() {
		return f.TooLarge()
	}
	return nil
}

func canonicalize(v reflect.Value) error {
	for i := range v.NumField() {
		if sf := v.Type().Field(i); sf.Anonymous && sf.IsExported() && sf.Type.Kind() == reflect.Struct {
			if err := canonicalize(v.Field(i)); err != nil {
				return err
			}
		}
	}
	if c, ok := v.Addr().Interface().(Canonicalizer); ok {
		return c.Canonicalize()
	}
	return nil
}

// Deadline returns how long the handler may take.
func (b *Bound) Deadline() time.Duration {
	if w, ok := b.in.Interface().(Waiter); ok {
		return b.Timeout + w.Wait()
	}
	return b.Timeout
}

// Deadline returns how long the handler of req may take. Only a Waiter is decoded for it.
func (d *Definition) Deadline(req envelope.Request) time.Duration {
	if reflect.PointerTo(d.In).Implements(reflect.TypeFor[Waiter]()) {
		if b, err := d.Rebind(req, nil); err == nil {
			return b.Deadline()
		}
	}
	return d.Timeout
}

// Secrets returns the secrets among the inputs.
func (b *Bound) Secrets() (secrets []redact.Secret) {
	for _, f := range b.Fields() {
		if v := reflect.Indirect(b.in.Elem().FieldByIndex(f.index)); f.Kind == Secret && v.IsValid() {
			secrets = append(secrets, redact.Secret(v.String()))
		}
	}
	return secrets
}

// Digests returns a digest of each private input but the secrets, which could be
// guessed from one. A text's digest is that of its own bytes.
func (b *Bound) Digests() map[string]string {
	if len(b.Input) == 0 {
		return nil
	}
	digests := map[string]string{}
	for name, raw := range b.Input {
		f, _ := b.Field(name)
		if f.Kind == Text {
			raw, _ = jsontext.AppendUnquote(nil, raw)
		}
		if f.Kind != Secret {
			digests[name] = envelope.Digest(raw)
		}
		digests[name] = cmp.Or(digests[name], redact.Mask)
	}
	return digests
}
