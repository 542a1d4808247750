package capability

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/go-playground/validator/v10"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// embedded names an embedded struct in the validator's paths, which then drop it.
const embedded = "^"

var checker = sync.OnceValue(func() *validator.Validate {
	v := validator.New(validator.WithRequiredStructEnabled())
	v.RegisterTagNameFunc(func(sf reflect.StructField) string {
		if sf.Anonymous {
			return embedded
		}
		name, _, _ := strings.Cut(sf.Tag.Get("json"), ",")
		return name
	})
	return v
})

func validate(d *Definition, in reflect.Value) error {
	if !slices.ContainsFunc(d.Fields(), func(f Field) bool { return f.rules != "" || f.Role == Input }) {
		return nil
	}
	failures, _ := errors.AsType[validator.ValidationErrors](checker().Struct(in.Interface()))
	var problems []error
	for _, failure := range failures[:min(len(failures), 20)] {
		path := strings.ReplaceAll(strings.TrimPrefix(failure.Namespace(), d.In.Name()+"."), embedded+".", "")
		problems = append(problems, Field{Name: path}.Invalid(rule(failure)))
	}
	return envelope.Join(problems...)
}

// rule words a broken rule. The validator's own message is for programmers.
func rule(failure validator.FieldError) string {
	var unit string
	switch failure.Kind() {
	case reflect.String:
		unit = " characters long"
	case reflect.Slice, reflect.Map:
		unit = " items long"
	default:
	}
	switch tag, param := failure.Tag(), failure.Param(); tag {
	case "required":
		return "is required"
	case "min", "gte":
		return "must be at least " + param + unit
	case "max", "lte":
		return "must be at most " + param + unit
	case "len":
		return "must be exactly " + param + unit
	case "oneof":
		return "must be one of: " + strings.Join(strings.Fields(param), ", ")
	case "hexadecimal":
		return "must be hexadecimal"
	default:
		return fmt.Sprintf("must satisfy the rule %q", strings.TrimSuffix(tag+"="+param, "="))
	}
}
