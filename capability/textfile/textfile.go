// Package textfile reads text and JSON as people save them. Its errors locate a
// problem and never repeat the content, which may be secret.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxDepth is the deepest nesting of JSON that mosaic reads.
const MaxDepth = 64

// ErrTooLarge is returned by ReadAll for input past its limit.
var ErrTooLarge = errors.New("is too large")

// ReadAll reads r to its end, or stops with ErrTooLarge just past limit bytes.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, ErrTooLarge
	}
	return data, err
}

// Start returns up to limit bytes from the start of text. It leaves no part of a character at the end.
func Start[Text string | []byte](text Text, limit int) Text {
	end := min(limit, len(text))
	for end < len(text) && end > max(limit-utf8.UTFMax+1, 0) && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// Decode returns data as UTF-8. A leading byte-order mark selects the encoding and
// is dropped; every other byte is kept. Text that is UTF-8 already is not copied.
func Decode(data []byte) ([]byte, error) {
	if utf8.Valid(data) {
		return bytes.TrimPrefix(data, []byte("\uFEFF")), nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) {
		return nil, errors.New("is not valid UTF-8; save it as UTF-8")
	}
	return text, nil
}

// JSON decodes the JSON file in data into v. An unknown key is an error.
func JSON(data []byte, v any) error {
	text, err := Decode(data)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return errors.New("it is empty, and should hold JSON")
	}
	if err = Strict(text, v); err == nil {
		return nil
	}
	offset, problem := Explain(err)
	before := text[:min(int(offset), len(text))]
	line := bytes.Count(before, []byte("\n")) + 1
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	return fmt.Errorf("line %d, column %d: %s", line, column, problem)
}

var errTooDeep = errors.New("too deep")

// Strict unmarshals text into v, refusing unknown keys and nesting past MaxDepth.
// Its error may quote the text: show it through Explain.
func Strict(text []byte, v any) error {
	if bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("[")) > MaxDepth {
		dec := jsontext.NewDecoder(bytes.NewBuffer(text))
		for _, err := dec.ReadToken(); err == nil; _, err = dec.ReadToken() {
			if dec.StackDepth() > MaxDepth {
				return &jsontext.SyntacticError{ByteOffset: dec.InputOffset() - 1, Err: errTooDeep}
			}
		}
	}
	return json.Unmarshal(text, v, json.RejectUnknownMembers(true))
}

// Explain puts an error of the json package into words that hold no value from the
// document, and returns the byte offset of the problem.
func Explain(err error) (offset int64, problem string) {
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return e.ByteOffset, syntaxProblem(e)
	}
	e, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return 0, "not valid JSON"
	case errors.Is(e.Err, json.ErrUnknownName):
		return e.ByteOffset, fmt.Sprintf("unknown key %s; remove it or correct its spelling", keyPath(e.JSONPointer))
	}
	return e.ByteOffset, fmt.Sprintf("%s must be %s", keyPath(e.JSONPointer), describe(e.GoType))
}

func syntaxProblem(e *jsontext.SyntacticError) string {
	switch {
	case errors.Is(e.Err, jsontext.ErrDuplicateName):
		return fmt.Sprintf("the key %s appears twice; keep one", keyPath(e.JSONPointer))
	case errors.Is(e.Err, io.ErrUnexpectedEOF):
		return "the JSON ends too early; look for a missing quote, brace or bracket"
	case errors.Is(e.Err, errTooDeep):
		return fmt.Sprintf("the JSON is nested more than %d deep", MaxDepth)
	}
	return "not valid JSON; look for a missing quote, a stray comma or a comment"
}

func keyPath(p jsontext.Pointer) string {
	if p == "" {
		return "the document"
	}
	return fmt.Sprintf("%.120q", strings.ReplaceAll(string(p[1:]), "/", "."))
}

func describe(t reflect.Type) string {
	if t == nil {
		return "of another type"
	}
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number, without quotes or a point"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	case reflect.Map:
		return "an object"
	default:
		if t.Implements(reflect.TypeFor[fmt.Stringer]()) {
			return "a valid " + strings.ToLower(t.Name())
		}
		return "an object"
	}
}
