package main

import (
	"context"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/cli"
	"github.com/mosaicstack/mosaic/frontends/mosaic"
)

const succeeded = `"status":"succeeded"`

// errand is one call, in the form that each door takes.
type errand struct {
	*capability.Definition
	args  []string
	stdin string
	req   envelope.Request
	input envelope.Input
}

// errand reads a command line, whose words hold no spaces. What follows " < " is its input,
// and {i} stands for a number that no other errand has.
func (s *site) errand(line string) errand {
	s.serial++
	command, stdin, piped := strings.Cut(strings.ReplaceAll(line, "{i}", strconv.Itoa(s.serial)), " < ")
	e := errand{args: append(strings.Fields(command), "--format", "json"), stdin: strings.ReplaceAll(stdin, "{words}", prose(s.random, 12))}
	if piped {
		e.args = append(e.args, "--input", "-")
	}
	var problem strings.Builder
	cli.Run(s.ctx, cli.Env{
		Args: e.args, Stdin: strings.NewReader(e.stdin), Stdout: &problem, Stderr: io.Discard, Getenv: s.Operator.Getenv, Catalog: catalog.All(),
		Invoker: capability.InvokerFunc(func(_ context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
			e.Definition, e.req, e.input = catalog.All().Lookup(req.CapabilityID), req, input
			return envelope.Answer(req)
		}),
	})
	if e.Definition == nil {
		s.Fatalf("%s: %s", command, &problem)
	}
	return e
}

func (b *bench) marshal(value any) string {
	text, err := json.Marshal(value)
	b.Must(err)
	return string(text)
}

// door returns a function that makes a call, or nil if the call cannot take that door.
type door func(errand) func()

var doorNames = []string{"Library", "CLI", "Broker", "HTTP", "MCP"}

// doors opens the operator's doors in the order of doorNames. Over HTTP the caller is an admin.
func (s *site) doors() []door {
	client, err := mosaic.Open(s.ctx, mosaic.WithHost(s.Operator), mosaic.WithDir(s.shell.home))
	s.Must(err)
	s.Cleanup(client.Close)
	web, session := s.visitor(s.URL(), s.token), s.shell.mcpSession("mosaic", "mcp", "serve")
	s.Cleanup(func() { _ = session.end() })
	wire := func(v visitor) door {
		return func(e errand) func() {
			if e.Place == capability.OnSeat {
				return nil
			}
			body := s.marshal(map[string]any{"request": e.req, "input": e.input})
			return func() { v.ask(http.MethodPost, "/v1/invoke", body, succeeded) }
		}
	}
	return []door{
		func(e errand) func() {
			return func() {
				if res := client.Invoke(s.ctx, e.req, e.input); res.Status != envelope.Succeeded {
					s.Fatalf("%v: %v", e.args, res.Diagnostics)
				}
			}
		},
		func(e errand) func() { return func() { s.shell.piping(e.stdin).run("mosaic", e.args...) } },
		wire(s.onUnix(s.State.OperatorSocket())),
		wire(web),
		func(e errand) func() {
			if e.NotATool {
				return nil
			}
			flat := map[string]any{}
			maps.Copy(flat, e.req.Target)
			maps.Copy(flat, e.req.Arguments)
			for name, value := range e.input {
				flat[name] = value
			}
			call := toolCall(s.serial, capability.ToolName(e.ID), s.marshal(flat))
			return func() { session.exchange(call, succeeded) }
		},
	}
}
