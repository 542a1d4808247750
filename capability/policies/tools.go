package policies

import (
	"context"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/policy"
)

func offeredTools(ctx context.Context) ([]bridge.Tool, error) {
	desk, err := capability.Open[*bridge.Desk](ctx, capability.Current(ctx))
	if err != nil {
		return nil, err
	}
	return desk.Tools(ctx), nil
}

// checkTools is checkName for the tools of a rule's servers. It refuses none unless each of
// those servers has listed its tools, and asks no server for a rule that names no tool.
func (r restriction) checkTools(ctx context.Context, servers []string, offered func() ([]bridge.Tool, error), passed []string) error {
	if r.Scope["tool"] == nil {
		return nil
	}
	tools, err := offered()
	if err != nil {
		return err
	}
	if scope := r.Scope["server"]; scope != nil {
		servers = slices.DeleteFunc(slices.Concat(servers, scope), func(server string) bool {
			return strings.Contains(server, "*") || !slices.ContainsFunc(scope, func(pattern string) bool { return policy.Match(pattern, server) })
		})
	}
	tools = slices.DeleteFunc(slices.Clone(tools), func(t bridge.Tool) bool { return !slices.Contains(servers, t.Server) })
	unheard := slices.ContainsFunc(servers, func(server string) bool {
		return !slices.ContainsFunc(tools, func(t bridge.Tool) bool { return t.Server == server })
	})
	path := r.path + ".scope.tool"
	for _, name := range r.Scope["tool"] {
		switch meant := meantTool(name, tools); {
		case name == "*" || strings.Contains(name, "{") || slices.ContainsFunc(tools, func(t bridge.Tool) bool { return policy.Match(name, t.Name) }):
		case meant == "" || unheard || slices.Contains(passed, name):
			noteUnknown(ctx, path, name)
		default:
			err = envelope.Join(err, envelope.Invalid.New("policy.invalid",
				"%s: no server of this rule has a tool %q, so the rule would restrict nothing; did you mean %q? For one that is still to come, end its name with *",
				path, name, meant).At(path))
		}
	}
	return err
}

// meantTool returns the tool of which name is the agent's alias, another letter case or, unless
// it is a pattern, a near miss. It returns "" if there is none.
func meantTool(name string, tools []bridge.Tool) string {
	var names []string
	for _, t := range tools {
		if name == t.Alias || policy.Match(strings.ToLower(name), strings.ToLower(t.Name)) {
			return t.Name
		}
		names = append(names, t.Name)
	}
	if near := suggest.Near(name, names); len(near) > 0 && !strings.Contains(name, "*") {
		return near[0]
	}
	return ""
}
