// Package mcp offers a catalog's capabilities as tools of the Model Context Protocol.
package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/discovery"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
)

// Config describes a server.
type Config struct {
	Catalog capability.Catalog
	// Invoker makes the calls. Over HTTP each caller has its own, and what runs on a seat is not offered.
	Invoker capability.Invoker
	// Only, if given, narrows the tools to these ids and to those below them, such as "git" or "git.issue".
	Only    []string
	Version string
}

type server struct {
	invoker capability.Invoker
	byName  map[string]*capability.Definition
	// inputs and outputs hold the schemas that have been listed, by definition and by type.
	inputs, outputs sync.Map
}

// NewServer returns a server, to be run on any of the SDK's transports. Its list of
// tools is asked of the engine each time, so it follows the policy.
func NewServer(config Config) (*sdk.Server, error) {
	s := &server{invoker: config.Invoker, byName: map[string]*capability.Definition{}}
	offered, err := narrow(config.Catalog, config.Only)
	if err != nil {
		return nil, err
	}
	for _, d := range offered {
		if config.Invoker == nil && d.Place == capability.OnSeat {
			continue
		}
		name := capability.ToolName(d.ID)
		if s.byName[name] != nil || len(name) > 64 {
			return nil, fmt.Errorf("%s has no tool name of its own within 64 characters; change its id", d.ID)
		}
		s.byName[name] = d
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "mosaic", Version: config.Version}, &sdk.ServerOptions{
		Instructions: capability.Verdicts, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	server.AddReceivingMiddleware(s.intercept)
	return server, nil
}

func narrow(catalog capability.Catalog, only []string) ([]*capability.Definition, error) {
	tools := slices.DeleteFunc(slices.Clone(catalog.All()), func(d *capability.Definition) bool { return d.NotATool })
	below := func(d *capability.Definition, prefix string) bool { return strings.HasPrefix(d.ID+".", prefix+".") }
	var domains []string
	for _, d := range tools {
		domain, _, _ := strings.Cut(d.ID, ".")
		domains = append(domains, domain)
	}
	for _, prefix := range only {
		if !slices.ContainsFunc(tools, func(d *capability.Definition) bool { return below(d, prefix) }) {
			return nil, envelope.Invalid.New("input.invalid", "--only %.40q matches no tool; %s", prefix, suggest.Hint(prefix, domains)).At("only")
		}
	}
	return slices.DeleteFunc(tools, func(d *capability.Definition) bool {
		return len(only) > 0 && !slices.ContainsFunc(only, func(prefix string) bool { return below(d, prefix) })
	}), nil
}

// intercept answers for the tools itself. Registering them would build every schema at
// start-up, and fix the list for the life of the process.
func (s *server) intercept(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if call, ok := req.(*sdk.CallToolRequest); ok {
			return s.call(ctx, call)
		}
		result, err := next(ctx, method, req)
		if list, ok := result.(*sdk.ListToolsResult); ok && err == nil {
			list.Tools, err = s.list(ctx, s.invokerOf(req))
		}
		return result, err
	}
}

func (s *server) list(ctx context.Context, invoker capability.Invoker) ([]*sdk.Tool, error) {
	allowed, err := discovery.List.Call(ctx, invoker, discovery.ListInput{})
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	}
	var offered []*capability.Definition
	for _, item := range allowed.Data.Items {
		if d := s.byName[capability.ToolName(item.ID)]; d != nil {
			offered = append(offered, d)
		}
	}
	return capability.Each(offered, s.tool)
}
