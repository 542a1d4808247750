package capability

import (
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// maxExactInt is the largest integer that every JSON reader keeps exact.
const maxExactInt = 1 << 53

// Invalid is the error for a field that breaks a rule. It never holds the value.
func (f Field) Invalid(problem string) error {
	return envelope.Invalid.New("input.invalid", "%s %s", f.Name, problem).At(f.Name)
}

// Parse turns what a person typed for a target or argument into its wire value.
// Only a list takes more than one word.
func (f Field) Parse(words ...string) (any, error) {
	switch f.Kind {
	case Strings:
		if f.Commas {
			words = strings.FieldsFunc(strings.Join(words, ","), func(c rune) bool { return c == ',' || c == ' ' })
		}
		return f.wire(reflect.ValueOf(words))
	case Int:
		n, err := strconv.ParseInt(strings.TrimPrefix(words[0], "#"), 10, 64)
		if err != nil {
			return nil, f.Invalid("must be a whole number")
		}
		return n, nil
	case Bool:
		b, err := strconv.ParseBool(words[0])
		if err != nil {
			return nil, f.Invalid("must be true or false")
		}
		return b, nil
	default:
		return words[0], nil
	}
}

// wire returns the scalar for v. A list travels as the text of a JSON array.
func (f Field) wire(v reflect.Value) (any, error) {
	switch f.Kind {
	case Int:
		return v.Int(), nil
	case Bool:
		return v.Bool(), nil
	case Duration:
		return time.Duration(v.Int()).String(), nil
	case Time:
		return v.Interface().(time.Time).UTC().Format(time.RFC3339Nano), nil
	case Strings:
		list, err := json.Marshal(v.Interface())
		if err != nil {
			return nil, f.Invalid(notUTF8)
		}
		return string(list), nil
	default:
		if !utf8.ValidString(v.String()) {
			return nil, f.Invalid(notUTF8)
		}
		return v.String(), nil
	}
}

const notUTF8 = "is not valid UTF-8; convert it first"

// setScalar stores a wire value in v.
func (f Field) setScalar(v reflect.Value, value any) error {
	switch text, isText := value.(string); {
	case f.Kind == Int:
		n, ok := wholeNumber(value)
		if !ok {
			return f.Invalid("must be a whole number")
		}
		v.SetInt(n)
	case f.Kind == Bool:
		b, ok := value.(bool)
		if !ok {
			return f.Invalid("must be true or false")
		}
		v.SetBool(b)
	case !isText:
		return f.Invalid("must be a string")
	case len(text) > MaxScalar:
		return f.TooLarge()
	case !utf8.ValidString(text):
		return f.Invalid(notUTF8)
	default:
		if err := f.setText(v, text); err != nil {
			return f.Invalid(err.Error())
		}
	}
	return nil
}

func (f Field) setText(v reflect.Value, text string) error {
	switch f.Kind {
	case Strings:
		if json.Unmarshal([]byte(text), v.Addr().Interface()) != nil {
			return errors.New(`must be a list of strings, such as ["a","b"]`)
		}
	case Duration:
		d, err := parseDuration(text)
		v.SetInt(int64(d))
		return err
	case Time:
		t, err := parseTime(text, time.Now())
		v.Set(reflect.ValueOf(t))
		return err
	default:
		for _, choice := range f.Choices {
			if strings.EqualFold(choice, text) {
				text = choice
			}
		}
		v.SetString(text)
	}
	return nil
}

func wholeNumber(value any) (int64, bool) {
	var n float64
	switch v := value.(type) {
	case int:
		n = float64(v)
	case int64:
		n = float64(v)
	case float64:
		n = v
	default:
		return 0, false
	}
	return int64(n), n == math.Trunc(n) && math.Abs(n) < maxExactInt
}
