//go:build e2e

package e2e

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// Neither looks like a credential, so no pattern hides it by luck.
const (
	bodyCanary   = "yellowbirdinthebody"
	secretCanary = "yellowbirdinthesecret"
)

// prose names the members of documents that hold people's text. The others are names and
// commands, which a diagnostic may have to point to and a process may have to be given.
var prose = []string{"body", "content", "description", "summary", "text"}

// plant returns good with a canary in every private field, also in those that it leaves
// out, and inputs that each hold one in a field that is spoiled.
func plant(t *testing.T, d *capability.Definition, good envelope.Input) (planted envelope.Input, spoiled []envelope.Input, found *canaries) {
	planted, found = envelope.Input{}, &canaries{bodies: []string{bodyCanary}, secrets: []string{secretCanary}}
	encode := func(value any) jsontext.Value {
		text, err := json.Marshal(value)
		is.New(t).NoErr(err)
		return text
	}
	for _, f := range d.Fields() {
		var text string
		var document any
		_, _ = json.Unmarshal(good[f.Name], &text), json.Unmarshal(good[f.Name], &document) // whichever it is, if it is given
		var bad []jsontext.Value
		switch f.Kind {
		case capability.Secret:
			if len(text) >= 8 {
				found.secrets = append(found.secrets, text)
			}
			planted[f.Name], bad = encode(secretCanary), []jsontext.Value{encode(secretCanary + "\x00\n" + strings.Repeat("x", 9000))}
		case capability.Text:
			planted[f.Name], bad = encode(text+"\n"+bodyCanary+"\n"), []jsontext.Value{encode(bodyCanary + "\x00"), encode(`{"a": ` + bodyCanary)}
		case capability.Files:
			planted[f.Name] = encode([]capability.File{{Name: "notes.txt", Content: []byte(bodyCanary)}})
		case capability.Document:
			bad = []jsontext.Value{[]byte(`{"a": ` + bodyCanary), encode([]any{[]string{bodyCanary}})}
			if document != nil {
				planted[f.Name] = encode(plantInProse(document, ""))
			}
		}
		for _, value := range bad {
			input := envelope.Input{}
			maps.Copy(input, good)
			input[f.Name] = value
			spoiled = append(spoiled, input)
		}
	}
	return planted, spoiled, found
}

func plantInProse(value any, name string) any {
	switch v := value.(type) {
	case map[string]any:
		for name, member := range v {
			v[name] = plantInProse(member, name)
		}
	case []any:
		for i, element := range v {
			v[i] = plantInProse(element, name)
		}
	case string:
		if slices.Contains(prose, name) {
			return v + " " + bodyCanary
		}
	}
	return value
}

// The catalog's cases have only the forge behind a proxy. Here every other provider echoes, before the mosaicd binary.
func TestCanariesWhenOtherProvidersEcho(t *testing.T) {
	t.Parallel()
	spans := new(receiver)
	collector := httptest.NewServer(spans)
	t.Cleanup(collector.Close)
	echo := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fault.EchoRequest.Reply(w, r, nil) }))
	t.Cleanup(echo.Close)
	cert, _ := certificate(t)
	s := shell{Harness: mosaictest.New(t), t: t}
	d := deployBefore(s, func(d *launch.Daemon) {
		d.Operator.Environ = append(d.Operator.Environ, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL, "SSL_CERT_FILE="+cert)
		s.WriteFile(d.Operator.UserTopologyPath(), `{"schemaVersion": 1, "mode": "broker", "broker": {"socket": "`+d.State.OperatorSocket()+`"}, "site": "home",
			"ci": {"home": {"kind": "woodpecker", "url": "`+echo.URL+`"}}}`)
	}, "--log-level", "debug")
	for _, name := range []string{"model-anthropic", "model-local", "embeddings", "woodpecker-home"} {
		expect(t, d.operator.piping(secretCanary).call("secret", "provider", "set", name, "--url", echo.URL, "--input", "-"), envelope.Succeeded)
	}
	var printed string
	for command, input := range map[string]string{
		"conversation send --provider anthropic --model m --input -": bodyCanary,
		"conversation send --provider local --model m --input -":     bodyCanary,
		"agent provider test anthropic":                              "",
		"agent provider test local":                                  "",
		"memory insight create --input -":                            bodyCanary,
		"memory insight search --input -":                            bodyCanary,
		"ci run list --repo " + s.Repo.FullName:                      "",
		"mcp server add docs --input - --url " + echo.URL:            secretCanary,
	} {
		res := d.operator.piping(input).call(strings.Fields(command)...)
		if res.Status == envelope.Invalid || len(res.Diagnostics) == 0 {
			t.Errorf("%s did not meet the echo: %s %v", command, res.Status, res.Diagnostics)
		}
		search(t, "the data of "+command, string(res.Data), []string{secretCanary})
		text, _ := json.Marshal(res.Diagnostics)
		printed += string(text)
	}
	trail, _, _ := d.operator.text("audit", "event", "export")
	is.New(t).NoErr(d.Stop())
	for place, text := range map[string]string{"a diagnostic": printed, "the trail": trail, "the log": d.log() + d.printed(), "a trace": string(spans.raw)} {
		is.New(t).True(text != "")
		search(t, place, text, []string{bodyCanary, secretCanary})
	}
	searchFiles(t, string(d.State), []string{secretCanary})
}
