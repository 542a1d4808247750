//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/matryer/is"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/internal/cases"
	"github.com/mosaicstack/mosaic/frontends/mcp"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/httpx"
	"github.com/mosaicstack/mosaic/transport/socket"
)

// passage is one call on its way through one door.
type passage struct {
	shell
	mosaictest.Case
	host  registry.Host
	req   envelope.Request
	input envelope.Input
}

type parityDoor struct {
	name     string
	brokered bool
	pass     func(passage) envelope.Raw
}

var parityDoors = []parityDoor{
	{"library", false, passage.library}, {"CLI", false, passage.cli}, {"MCP", false, passage.mcp},
	{"library", true, passage.library}, {"CLI", true, passage.cli}, {"MCP", true, passage.mcp}, {"HTTP", true, passage.http},
}

// fits reports whether the capability can run behind the door at all.
func (door parityDoor) fits(c mosaictest.Case) bool {
	needsBroker := c.Place == capability.BrokerOnly || c.Place == capability.InStore
	return (door.brokered || !needsBroker) && (door.name != "MCP" || !c.NotATool) && (door.name != "HTTP" || c.Place != capability.OnSeat)
}

func (door parityDoor) try(t *testing.T, c mosaictest.Case) map[string]string {
	options := slices.Clip(c.Options)
	if door.brokered {
		options = append(options, mosaictest.Brokered())
	}
	h := mosaictest.New(t, options...)
	p := passage{shell: shell{Harness: h, t: t}, Case: c}
	p.req, p.input = c.Prepare(h)
	p.host = h.HostOf(c.Lane, c.Lane)
	res := door.pass(p)
	if res.Status != envelope.Succeeded || !c.Expected(h, res.Data) {
		t.Fatalf("%s, brokered %v: %s %s %v", door.name, door.brokered, res.Status, res.Data, res.Diagnostics)
	}
	is.New(t).Equal(res.Audit.Recorded, h.Daemon != nil && c.Place != capability.OnSeat)
	return leavesOf(t, res)
}

// Every capability gives the same result through every door, on a fresh harness each.
func TestParity(t *testing.T) {
	t.Parallel()
	for _, c := range cases.All() {
		t.Run(c.ID, func(t *testing.T) {
			t.Parallel()
			var want map[string]string
			for _, door := range slices.DeleteFunc(slices.Clone(parityDoors), func(door parityDoor) bool { return !door.fits(c) }) {
				got := door.try(t, c)
				// A provider's answer is the same in both modes; mosaic's account of itself is not.
				if want == nil || door.name == "library" && c.Credential == capability.NoCredential {
					want = got
				}
				if !maps.Equal(got, want) {
					t.Errorf("%s, brokered %v:\n got %v\nwant %v", door.name, door.brokered, got, want)
				}
			}
		})
	}
}

// incidental matches what differs between two harnesses: times, ports, folders and random ids.
var incidental = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z|\d{8}T\d{6}Z|127\.0\.0\.1:\d+|\S*/TestParity\S*|\b[0-9a-f]{12,}\b|evt_\w+`)

// leavesOf flattens what a result says into values by path.
func leavesOf(t *testing.T, res envelope.Raw) map[string]string {
	var data any
	is.New(t).NoErr(json.Unmarshal(res.Data, &data))
	leaves := map[string]string{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch v := value.(type) {
		case map[string]any:
			for name, member := range v {
				walk(path+"."+name, member)
			}
		case []any:
			for i, element := range v {
				walk(fmt.Sprint(path, ".", i), element)
			}
		default:
			if !strings.Contains(strings.ToLower(path), "duration") {
				leaves[path] = incidental.ReplaceAllString(fmt.Sprint(v), "~")
			}
		}
	}
	walk("data", data)
	walk("target", map[string]any(res.Target))
	for i, d := range res.Diagnostics {
		walk(fmt.Sprint("diagnostics.", i), d.Code)
	}
	return leaves
}

func (p passage) library() envelope.Raw {
	ctx := capability.WithProgress(p.t.Context(), func(envelope.Progress) error { return nil })
	return p.Harness.As(p.Lane).Invoke(ctx, p.req, p.input)
}

// words returns a field as a person would type it.
func (p passage) words(f capability.Field) (words []string) {
	is, value, raw := is.New(p.t), cmp.Or(p.req.Target[f.Name], p.req.Arguments[f.Name]), p.input[f.Name]
	files := []capability.File{{Name: f.Name, Content: raw}}
	switch {
	case value == nil && raw == nil:
		return nil
	case f.Kind == capability.Strings:
		is.NoErr(json.Unmarshal([]byte(value.(string)), &words))
		return words
	case f.Role != capability.Input:
		return []string{fmt.Sprint(value)}
	case f.Kind == capability.Files:
		is.NoErr(json.Unmarshal(raw, &files))
	case f.Kind != capability.Document:
		files[0].Content, _ = jsontext.AppendUnquote(nil, raw)
	}
	for _, file := range files {
		words = append(words, filepath.Join(p.t.TempDir(), file.Name))
		p.WriteFile(words[len(words)-1], string(file.Content))
	}
	return words
}

func (p passage) cli() envelope.Raw {
	args := strings.Fields(p.Path)
	for _, f := range p.Fields() {
		for _, word := range p.words(f) {
			if !f.Positional {
				word = "--" + f.Flag + "=" + word
			}
			args = append(args, word)
		}
	}
	if p.req.IdempotencyKey != "" {
		args = append(args, "--idempotency-key", p.req.IdempotencyKey)
	}
	return p.with(p.host.Environ...).call(args...)
}

func (p passage) mcp() (res envelope.Raw) {
	is, arguments := is.New(p.t), map[string]any{}
	for _, f := range p.Fields() {
		switch value := cmp.Or(p.req.Target[f.Name], p.req.Arguments[f.Name]); {
		case p.input[f.Name] != nil:
			arguments[f.Name] = p.input[f.Name]
		case value != nil && f.Kind == capability.Strings:
			arguments[f.Name] = p.words(f)
		case value != nil:
			arguments[f.Name] = value
		}
	}
	if p.req.IdempotencyKey != "" {
		arguments["idempotencyKey"] = p.req.IdempotencyKey
	}
	cmd := exec.CommandContext(context.WithoutCancel(p.t.Context()), "mosaic", "mcp", "serve")
	cmd.Dir, cmd.Env = p.Dir, p.host.Environ
	session, err := sdk.NewClient(&sdk.Implementation{Name: "parity"}, nil).Connect(p.t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	is.NoErr(err)
	defer session.Close()
	result, err := session.CallTool(p.t.Context(), &sdk.CallToolParams{Name: mcp.ToolName(p.ID), Arguments: arguments})
	is.NoErr(err)
	text, _ := json.Marshal(result.StructuredContent)
	is.NoErr(json.Unmarshal(text, &res))
	return res
}

func (p passage) http() (res envelope.Raw) {
	is := is.New(p.t)
	topology, err := registry.NewResolver(p.host).Topology()
	is.NoErr(err)
	body, _ := json.Marshal(envelope.Invocation{Request: p.req, Input: p.input})
	reply, err := httpx.New(httpx.Options{Dial: socket.Dialer(topology.Broker.Socket)}).Write(p.t.Context(), httpx.Request{
		Method: http.MethodPost, URL: "http://mosaicd/v1/invoke", Header: http.Header{"Accept": {envelope.StreamType}}, Body: body,
	})
	is.NoErr(err)
	lines := strings.Split(strings.TrimSpace(string(reply.Body)), "\n")
	is.NoErr(json.Unmarshal([]byte(lines[len(lines)-1]), &res))
	is.Equal(reply.Status, res.HTTPStatus())
	return res
}
