package capability_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
)

type line struct {
	Path string `json:"path" validate:"required"`
}

type everything struct {
	Name  string             `json:"name" role:"target" validate:"required"`
	Count int                `json:"count" role:"argument" default:"3" validate:"min=1,max=99"`
	Flag  *bool              `json:"flag" role:"argument"`
	Kind  string             `json:"kind" role:"argument" default:"a" validate:"oneof=a b"`
	Tags  []string           `json:"tags" role:"argument"`
	Wait  time.Duration      `json:"wait" role:"argument"`
	Since time.Time          `json:"since" role:"argument"`
	Body  capability.Private `json:"body" role:"input" validate:"required"`
	Token redact.Secret      `json:"token" role:"input"`
	Lines []line             `json:"lines" role:"input" validate:"dive"`
}

var received everything

var echo = capability.Define(capability.Spec{ID: "test.echo", Summary: "Echo", Effect: capability.Read},
	func(_ context.Context, _ capability.None, in everything) (capability.None, error) {
		received = in
		return capability.None{}, nil
	})

// deliver takes a call over the wire and to the handler.
func deliver(wire string) (everything, error) {
	var call envelope.Invocation
	if err := json.Unmarshal([]byte(wire), &call); err != nil {
		return everything{}, envelope.Invalid.New("wire", "%w", err)
	}
	bound, err := echo.Bind(call.Request, call.Input)
	if err == nil {
		_, err = bound.Run(context.Background(), &capability.Invocation{}, nil)
	}
	return received, err
}

func wire(target, arguments, input string) string {
	return fmt.Sprintf(`{"request": {"target": {%s}, "arguments": {%s}}, "input": {%s}}`, target, arguments, input)
}

func TestWhatIsSentIsWhatTheHandlerGets(t *testing.T) {
	is := is.New(t)
	r := rand.New(rand.NewPCG(3, 4))
	text := func() string {
		pieces := []string{"a", ",", `"`, `\`, "\x00", "é", "🧩", " ", "\r\n", "[", "<"}
		s := "x"
		for range r.IntN(8) {
			s += pieces[r.IntN(len(pieces))]
		}
		return s + "x"
	}
	for range 300 {
		sent := everything{
			Name: text(), Count: 1 + r.IntN(99), Flag: new(r.IntN(2) == 0), Kind: "b", Tags: []string{text(), text()}, Wait: time.Duration(r.Int64N(1e15)),
			Since: time.Unix(r.Int64N(4e9), r.Int64N(1e9)).UTC(), Body: capability.Private(" " + text()), Token: redact.Secret(text()), Lines: []line{{text()}},
		}
		req, input, err := echo.Request(sent)
		is.NoErr(err)
		body, err := json.Marshal(envelope.Invocation{Request: req, Input: input})
		is.NoErr(err)
		got, err := deliver(string(body))
		is.NoErr(err)
		is.Equal(got, sent)
	}
}

func TestDefaultsAndSpellings(t *testing.T) {
	is := is.New(t)
	day := time.Date(2027, 1, 31, 0, 0, 0, 0, time.UTC)
	for _, since := range []string{"2027-01-31", "2027-1-31", "2027/01/31", "20270131", "31 jan 2027", "January 31, 2027", "2027-01-31t02:00:00+02:00", " 2027-01-31 00:00 "} {
		got, err := deliver(wire(`"name": "n"`, `"count": null, "kind": "B", "wait": "7d", "since": "`+since+`"`, `"body": "b", "token": "t\n"`))
		is.NoErr(err)
		is.Equal(got, everything{Name: "n", Count: 3, Kind: "b", Wait: 168 * time.Hour, Since: day, Body: "b", Token: "t"})
	}
	got, _ := deliver(wire(`"name": "n"`, `"since": "24h"`, `"body": "b"`))
	is.Equal(time.Since(got.Since).Round(time.Hour), 24*time.Hour)
}

func TestBadInputNamesTheFieldAndNeverTheValue(t *testing.T) {
	const name, body = `"name": "n"`, `"body": "b"`
	for want, call := range map[string]string{
		"name is required":                    wire(``, ``, body),
		"name must be sent under target":      wire(name, `"name": "CANARY"`, body),
		"body must be sent under input":       wire(name, `"body": "CANARY"`, body),
		`did you mean "count"`:                wire(name, `"cuont": "CANARY"`, body),
		`no field "dryRun"`:                   wire(name, `"dryRun": true`, body),
		"name must be a string":               wire(`"name": {"CANARY": 1}`, ``, body),
		"count must be a whole number":        wire(name, `"count": 1.5`, body),
		"count must be at least 1":            wire(name, `"count": 0`, body),
		"kind must be one of: a, b":           wire(name, `"kind": "CANARY"`, body),
		"tags must be a list":                 wire(name, `"tags": "CANARY"`, body),
		"since must be a date that starts":    wire(name, `"since": "01/02/2027"`, body),
		"wait must be a length of time":       wire(name, `"wait": "30"`, body),
		"body is empty":                       wire(name, ``, `"body": " \r\n\u00a0"`),
		"body is larger than the limit of 1 ": wire(name, ``, `"body": "`+strings.Repeat("x", capability.MaxText+1)+`"`),
		"name is larger than the limit of 8 ": wire(`"name": "`+strings.Repeat("x", capability.MaxScalar+1)+`"`, ``, body),
		"lines[1].path is required":           wire(name, ``, body+`, "lines": [{"path": "CANARY"}, {}]`),
		`unknown key "0.pth"`:                 wire(name, ``, body+`, "lines": [{"pth": "CANARY"}]`),
	} {
		if _, err := deliver(call); envelope.StatusOf(err) != envelope.Invalid || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "CANARY") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	_, err := deliver(wire(name, ``, `"body": "`+strings.Repeat("x", capability.MaxText)+`"`))
	is.New(t).NoErr(err) // the limit itself is fine
	_, _, err = echo.Request(everything{Name: "n", Body: "\xff"})
	is.New(t).Equal(envelope.StatusOf(err), envelope.Invalid)
}

func TestSplitSortsAFlatObjectByRole(t *testing.T) {
	is := is.New(t)
	req := envelope.NewRequest(echo.ID)
	input := echo.Split(map[string]jsontext.Value{"name": []byte(`"n"`), "tags": []byte(`["a"]`), "body": []byte(`"b"`), "odd": []byte(`1`)}, &req)
	is.Equal(req.Target, envelope.Scalars{"name": "n"})
	is.Equal(req.Arguments, envelope.Scalars{"tags": `["a"]`, "odd": 1.0})
	is.Equal(input, envelope.Input{"body": []byte(`"b"`)})
}

func FuzzBind(f *testing.F) {
	f.Add(wire(`"name": "n"`, `"tags": "[\"a\"]", "since": "7d", "wait": "1h", "flag": false`, `"body": "b", "lines": null`))
	f.Fuzz(func(t *testing.T, call string) {
		got, err := deliver(call)
		if err == nil && (got.Name == "" || got.Count < 1) || err != nil && envelope.StatusOf(err) != envelope.Invalid {
			t.Fatalf("%+v, %v", got, err)
		}
	})
}
