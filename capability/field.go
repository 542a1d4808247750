package capability

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/mosaicstack/mosaic/capability/redact"
)

// Role says where a field travels.
type Role string

// The roles.
const (
	// Target is what policy judges.
	Target Role = "target"
	// Argument is recorded in the trail as it is.
	Argument Role = "argument"
	// Input is private, and is recorded only as a digest.
	Input Role = "input"
)

// Kind is the type of a field, as front-ends need to know it.
type Kind string

// The kinds of targets and arguments, then those of inputs.
const (
	String   Kind = "string"
	Int      Kind = "integer"
	Bool     Kind = "boolean"
	Strings  Kind = "list"
	Duration Kind = "duration"
	Time     Kind = "time"

	Text     Kind = "text"
	Secret   Kind = "secret"
	Files    Kind = "files"
	Document Kind = "document"
)

// Field describes one field of an input. The package comment explains the tags.
type Field struct {
	Name, Flag, Help, Default, Prompt string

	Role Role
	Kind Kind
	// Type is the Go type, without any pointer.
	Type reflect.Type
	// Choices holds the only values accepted, if they are limited.
	Choices []string

	Required, Positional, Inferred, Commas bool
	// Optional says that the field is a pointer, so an empty value differs from none.
	Optional bool

	index []int
	rules string
}

// Max returns the bound in the field's rule "max", such as "250" or "6h", or "" if it has none.
func (f Field) Max() string {
	for rule := range strings.SplitSeq(f.rules, ",") {
		if bound, ok := strings.CutPrefix(rule, "max="); ok {
			return bound
		}
	}
	return ""
}

// DryRun is the argument, open to every mutation, that stops it before its first write.
const DryRun = "dryRun"

func fieldsOf(t reflect.Type) []Field {
	flat := Flatten(t)
	fields := make([]Field, 0, len(flat))
	flag := "input" // the first input field is read from --input
	for _, sf := range flat {
		f := newField(sf)
		if f.Name == "" || f.Name == DryRun || f.Kind == "" {
			panic(fmt.Sprintf("capability: %s.%s needs a json name, a role, and a type that suits the role", t, sf.Name))
		}
		if f.Role == Input && f.Flag == "" {
			f.Flag, flag = flag, ""
		}
		f.Flag = cmp.Or(f.Flag, Kebab(f.Name))
		fields = append(fields, f)
	}
	return fields
}

// Flatten returns the exported fields of a struct and of those that it embeds, even
// where one's Go name hides another's.
func Flatten(t reflect.Type) []reflect.StructField { return appendFields(nil, t, nil) }

// appendFields adds the fields of t, which is embedded at index.
func appendFields(fields []reflect.StructField, t reflect.Type, index []int) []reflect.StructField {
	for sf := range t.Fields() {
		switch sf.Index = slices.Concat(index, sf.Index); {
		case sf.Anonymous && sf.Type.Kind() == reflect.Struct:
			fields = appendFields(fields, sf.Type, sf.Index)
		case sf.IsExported():
			fields = append(fields, sf)
		}
	}
	return fields
}

func newField(sf reflect.StructField) Field {
	name, _, _ := strings.Cut(sf.Tag.Get("json"), ",")
	role := strings.Split(sf.Tag.Get("role"), ",")
	f := Field{
		Name: name, Flag: sf.Tag.Get("flag"), Help: sf.Tag.Get("help"), Default: sf.Tag.Get("default"), Prompt: sf.Tag.Get("prompt"),
		Role: Role(role[0]), Type: sf.Type, index: sf.Index, rules: sf.Tag.Get("validate"),
		Positional: slices.Contains(role, "positional"), Inferred: slices.Contains(role, "inferred"), Commas: slices.Contains(role, "commas"),
	}
	if f.Type.Kind() == reflect.Pointer {
		f.Type, f.Optional = f.Type.Elem(), true
	}
	switch f.Role {
	case Input:
		f.Kind = inputKind(f.Type)
	case Target, Argument:
		f.Kind = scalarKind(f.Type)
	}
	if f.Role == Target && f.Kind == Strings {
		f.Kind = "" // policy judges single values
	}
	rules := strings.Split(f.rules, ",")
	f.Required = rules[0] == "required" || f.Positional && rules[0] != "omitempty" && f.Default == ""
	for _, rule := range rules {
		if choices, ok := strings.CutPrefix(rule, "oneof="); ok {
			f.Choices = strings.Fields(choices)
		}
	}
	return f
}

func inputKind(t reflect.Type) Kind {
	switch t {
	case reflect.TypeFor[Private]():
		return Text
	case reflect.TypeFor[redact.Secret]():
		return Secret
	case reflect.TypeFor[[]File]():
		return Files
	}
	return Document
}

func scalarKind(t reflect.Type) Kind {
	switch kind := t.Kind(); {
	case inputKind(t) != Document: // private types never travel in the open
		return ""
	case t == reflect.TypeFor[time.Duration]():
		return Duration
	case t == reflect.TypeFor[time.Time]():
		return Time
	case t == reflect.TypeFor[[]string]():
		return Strings
	case kind == reflect.String:
		return String
	case kind == reflect.Int, kind == reflect.Int64:
		return Int
	case kind == reflect.Bool:
		return Bool
	}
	return ""
}

// Kebab turns "commentCount" or "comment_count" into "comment-count".
func Kebab(name string) string {
	var b strings.Builder
	for _, c := range strings.ReplaceAll(name, "_", "-") {
		if unicode.IsUpper(c) {
			b.WriteByte('-')
		}
		b.WriteRune(unicode.ToLower(c))
	}
	return b.String()
}
