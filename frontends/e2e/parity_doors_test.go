//go:build e2e

package e2e

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/matryer/is"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/app"
	"github.com/mosaicstack/mosaic/frontends/cli"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/httpx"
	"github.com/mosaicstack/mosaic/transport/socket"
)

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

// args returns the call as a command line.
func (p passage) args() []string {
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
	return args
}

func (p passage) cli() (res envelope.Raw) {
	var stdout bytes.Buffer
	code := p.mosaic(strings.NewReader(""), &stdout, append(p.args(), "--format", "json")...)
	is.New(p.t).NoErr(json.Unmarshal(stdout.Bytes(), &res))
	is.New(p.t).Equal(code, res.Status.ExitCode())
	return res
}

// mosaic runs the binary or, for a case with fake ports, the same code in this process.
func (p passage) mosaic(stdin io.Reader, stdout io.Writer, args ...string) int {
	if client := p.Harness.As(p.Lane); p.HasPorts() {
		return cli.Run(p.t.Context(), cli.Env{
			Args: args, Stdin: stdin, Stdout: stdout, Stderr: cmp.Or(p.stderr, io.Discard), Getenv: p.host.Getenv, Catalog: client.Catalog(), Invoker: client, Commands: app.Commands(),
		})
	}
	cmd := exec.CommandContext(p.t.Context(), "mosaic", args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.Dir, p.host.Environ, stdin, stdout, p.stderr
	_ = cmd.Run()
	return cmd.ProcessState.ExitCode()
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
	requests, toServer := io.Pipe()
	fromServer, replies := io.Pipe()
	exited := make(chan int)
	go func() { exited <- p.mosaic(requests, replies, "mcp", "serve") }()
	defer func() { is.Equal(<-exited, 0) }()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "parity"}, nil).Connect(p.t.Context(), &sdk.IOTransport{Reader: fromServer, Writer: toServer}, nil)
	is.NoErr(err)
	defer session.Close()
	result, err := session.CallTool(p.t.Context(), &sdk.CallToolParams{Name: capability.ToolName(p.ID), Arguments: arguments})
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
	options, header := httpx.Options{Dial: socket.Dialer(topology.Broker.Socket)}, http.Header{"Accept": {envelope.StreamType}}
	if topology.Broker.URL != "" {
		options.Dial, header["Authorization"] = nil, []string{"Bearer " + p.TokenOf(p.Lane, p.Lane).Reveal()}
	}
	reply, err := httpx.New(options).Write(p.t.Context(), httpx.Request{Method: http.MethodPost, URL: p.Daemon.URL + "/v1/invoke", Header: header, Body: body})
	is.NoErr(err)
	lines := strings.Split(strings.TrimSpace(string(reply.Body)), "\n")
	is.NoErr(json.Unmarshal([]byte(lines[len(lines)-1]), &res))
	is.Equal(reply.Status, res.HTTPStatus())
	return res
}
