package web

import (
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// form is a call of a capability that a person fills in. A template makes it with visit.Form,
// pipes it through formFuncs, and draws it with the template "form", "dialog" or "button".
type form struct {
	v *visit
	*capability.Definition
	// Submit is the button's label. A dialog that it opens has the other three.
	Submit, Heading, Note, Confirm string
	// Style is the button's, and Action where it is posted if that is not the page itself.
	Style, Action string
	// Hidden holds fixed fields, and the members that steer the page: see submission.
	Hidden map[string]string

	fields []*field
}

// Form returns a form with the named fields. Those after a "|" are folded away, and a name can be
// followed by its label, as in "url=Server_URL".
func (v *visit) Form(id, submit, fields string) (*form, error) {
	f := &form{v: v, Definition: v.auth.Door.Catalog.Lookup(id), Submit: submit, Heading: submit, Confirm: submit, Hidden: map[string]string{"_do": id}}
	if f.Definition == nil {
		return nil, fmt.Errorf("no capability has the id %q", id)
	}
	folded := false
	for word := range strings.FieldsSeq(fields) {
		if word == "|" {
			folded = true
			continue
		}
		name, label, _ := strings.Cut(word, "=")
		declared, ok := f.Field(name)
		if !ok {
			return nil, fmt.Errorf("%s has no field %q", id, name)
		}
		f.fields = append(f.fields, newField(f.Definition, declared, label, folded))
	}
	return f, nil
}

// formFuncs adjust a form. Each takes it last, so that they can be piped.
var formFuncs = template.FuncMap{
	// fix sends a field without showing it.
	"fix": func(name string, value any, f *form) *form { f.Hidden[name] = fmt.Sprint(value); return f },
	// preset gives a field its first value, help replaces its help, and suggest offers values.
	"preset":  func(name string, value any, f *form) *form { f.field(name).Initial = fmt.Sprint(value); return f },
	"help":    func(name, help string, f *form) *form { f.field(name).Help = help; return f },
	"suggest": func(name string, values []string, f *form) *form { f.field(name).Suggestions = values; return f },
	// choose limits a field to some options.
	"choose": func(name string, options []option, f *form) *form { f.field(name).Options = options; return f },
	// then leads to a path after a success. In it, {id} stands for that member of the result.
	"then": func(path string, f *form) *form { f.Hidden["_then"] = path; return f },
	// says is the message after a success, and shows stays on the page, which shows the result.
	"says":  func(text string, f *form) *form { f.Hidden["_says"] = text; return f },
	"shows": func(f *form) *form { f.Hidden["_shows"] = "true"; return f },

	"style":    func(style string, f *form) *form { f.Style = style; return f },
	"headed":   func(heading, note string, f *form) *form { f.Heading, f.Note = heading, note; return f },
	"confirm":  func(label string, f *form) *form { f.Confirm = label; return f },
	"postedTo": func(path string, f *form) *form { f.Action = path; return f },
}

func (f *form) field(name string) *field {
	return f.fields[slices.IndexFunc(f.fields, func(field *field) bool { return field.Name == name })]
}

// Allowed reports whether to offer the form.
func (f *form) Allowed() bool { return f.v.Viewer == nil || f.v.May(f.Definition.ID) }

// Dangerous reports whether its button warns.
func (f *form) Dangerous() bool { return strings.Contains(f.Style, "danger") }

// ID is the same whenever a page is drawn, for as long as the form would do the same.
func (f *form) ID() string {
	identity := f.Submit
	for _, name := range slices.Sorted(maps.Keys(f.Hidden)) {
		identity += "\n" + name + "=" + f.Hidden[name]
	}
	return "f" + fingerprint(identity)
}

func fingerprint(text string) string { return envelope.Digest(text)[len("sha256:"):][:12] }

// Nonce is new in each drawing. With what is typed, it makes the call's idempotency key.
func (*form) Nonce() string { return newNonce() }

// filled is a form as it is drawn.
type filled struct {
	*form
	Plain, Folded []*field
	// Problem holds what went wrong with no one field.
	Problem *envelope.Error
	// Failed opens its dialog, and Unfold its folded fields.
	Failed, Unfold bool
}

// Filled returns the form with its first values or, if it has just been posted, with what was typed and what is wrong with that.
func (f *form) Filled() filled {
	id := f.ID()
	out, posted := filled{form: f}, f.v.posted.claim(id)
	out.Problem = posted.problem()
	out.Failed = out.Problem != nil
	for _, field := range f.fields {
		field.ID, field.Value = id+"-"+field.Name, field.Initial
		if posted != nil && field.Kind != capability.Secret {
			field.Value = posted.values.Get(field.Name)
		}
		field.Errors, out.Problem = extract(out.Problem, field.Name)
		if field.folded {
			out.Folded, out.Unfold = append(out.Folded, field), out.Unfold || field.Value != field.Initial || field.Errors != nil
		} else {
			out.Plain = append(out.Plain, field)
		}
	}
	return out
}

// extract takes the messages about one field out of a problem.
func extract(problem *envelope.Error, name string) (messages []string, rest *envelope.Error) {
	if problem == nil {
		return nil, nil
	}
	for _, d := range problem.Diagnostics() {
		switch {
		case d.Field == name:
			messages = append(messages, d.Message)
		case rest == nil:
			rest = &envelope.Error{Status: problem.Status, Diagnostic: d}
		default:
			rest.More = append(rest.More, d)
		}
	}
	return messages, rest
}
