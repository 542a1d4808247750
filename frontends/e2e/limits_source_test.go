//go:build e2e

package e2e

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// limitConstants names the constant behind each limit that has no probe.
func limitConstants() map[string]string {
	return map[string]string{
		"A result from mosaicd":                                "adapter/broker.maxReply",
		"Connections to the TCP port":                          "frontends/daemon.maxVisitors",
		"Calls under way on one Socket.IO socket":              "frontends/chatapi.maxCalls",
		"Refs in a push":                                       "transport/smarthttp.MaxUpdates",
		"The commits of one attempt":                           "adapter/worker.maxBundle",
		"Changed paths in an attempt's result":                 "adapter/worker.maxFiles",
		"Leases that one task may lose":                        "capability/coord.maxLosses",
		"A step's log from CI":                                 "capability/ci.maxExcerpt",
		"A workspace command's output, or a file read there":   "capability/workspace.MaxOutput",
		"A fetched web page":                                   "capability/egress.MaxPage",
		"Tools of an MCP server":                               "adapter/mcpclient.maxTools",
		"A reply from an MCP server":                           "adapter/mcpclient.maxReply",
		"Tools offered to a model":                             "capability/chat.maxTools",
		"A tool's result that a model sees":                    "capability/chat.maxResult",
		"A model's turns in one reply":                         "capability/chat.MaxTurns",
		"Earlier messages read for a reply":                    "capability/chat.remembered",
		"Those messages together":                              "capability/chat.rememberedBytes",
		"Words of a search":                                    "capability.maxWords",
		"Bytes of a message that are typed into tmux":          "adapter/tmux.maxInline",
		"What variables add to a command that the hook checks": "capability/harness/hook.maxExpansion",
		"Items of evidence in a goal's report":                 "capability/goal.maxEvidence",
		"A file that migration or integrity reads whole":       "adapter/disk.maxFile",
		"References that a census lists of one file":           "capability/migrate.MaxPerFile",
		"Problems named of a requirements document":            "capability/prd.maxProblems",
		"Bytes of a provider's words in a diagnostic":          "capability/engine.maxQuote",
		"Items of a list in the dashboard":                     "frontends/web.longestPage",
		"A diff in the dashboard":                              "frontends/web.maxDiff",
		"Markdown in the dashboard":                            "frontends/web.maxMarkdown",
		"Markdown in the terminal chat":                        "frontends/tui.maxMarkdown",
		"Messages shown in the terminal chat":                  "frontends/tui.shown",
		"Lines of a draft in the terminal chat":                "frontends/tui.maxDraftLines",

		"A call":                               "capability.defaultTimeout",
		"A read-back":                          "capability/engine.readBackTimeout",
		"A wait before a read is tried again":  "transport/httpx.longestWait",
		"Sending a request, or taking a reply": "frontends/httpapi.patience",
		"Reads, once mosaicd is stopping":      "frontends/daemon.readGrace",
		"Writes, once mosaicd is stopping":     "frontends/daemon.drainTimeout",
		"A chat reply":                         "capability/chat.replyTimeout",
		"A gate":                               "capability/macp.DefaultTimeout",
		"An attempt's runtime":                 "adapter/worker.defaultTimeout",
		"The pause before another attempt":     "capability/coord.longestRetryDelay",
		"A request for approval":               "policy.longestApprovalLife",
		"A session":                            "capability/account.Remembered",
		"A session with `rememberMe: false`":   "capability/account.Brief",
		"A link to reset or verify":            "capability/account.LinkLife",
	}
}

// valueOf evaluates a constant that is made of figures and units of time.
func valueOf(t *testing.T, name string) int {
	is := is.New(t)
	dir, name, _ := strings.Cut(name, ".")
	paths, _ := filepath.Glob("../../" + dir + "/*.go")
	units := strings.NewReplacer("time.Second", "1e9", "time.Minute", "60e9", "time.Hour", "3600e9")
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		is.NoErr(err)
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok {
				if i := slices.IndexFunc(spec.Names, func(id *ast.Ident) bool { return id.Name == name }); i >= 0 && i < len(spec.Values) {
					result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, units.Replace(types.ExprString(spec.Values[i])))
					is.NoErr(err)
					value, _ := constant.Int64Val(constant.ToInt(result.Value))
					return int(value)
				}
			}
		}
	}
	t.Fatalf("%s has no constant %s", dir, name)
	return 0
}

// Each call has that one field, and comes from a seat that may do nothing: input is checked before policy.
func TestLimitsOfFields(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	d := r.brokered()
	nothing, _ := json.Marshal(policy.Document{SchemaVersion: 1, Denies: []policy.Rule{{Lanes: []string{"*"}, Capabilities: []string{"*"}}}})
	expect(t, d.operator.piping(string(nothing)).call("policy", "apply", "--input", "-"), envelope.Succeeded)
	tried := 0
	for _, c := range catalog.All().All() {
		for _, f := range c.Fields() {
			for over := 0; over < 2 && f.Max() != ""; over++ {
				call := envelope.Invocation{Request: envelope.NewRequest(c.ID), Input: envelope.Input{}}
				switch value := valueAt(f, over); f.Role {
				case capability.Input:
					call.Input[f.Name], _ = json.Marshal(value)
				case capability.Target:
					call.Request.Target = envelope.Scalars{f.Name: value}
				default:
					call.Request.Arguments = envelope.Scalars{f.Name: value}
				}
				res := r.asSeat(call)
				refused := slices.ContainsFunc(res.Diagnostics, func(d envelope.Diagnostic) bool {
					return d.Field == f.Name && (strings.Contains(d.Message, "at most") || d.Code == "input.too_large")
				})
				if tried++; refused != (over > 0) {
					t.Errorf("%s, %s, %d past %s: %v", c.ID, f.Name, over, f.Max(), res.Diagnostics)
				}
			}
		}
	}
	is.New(t).True(tried > 100)
}

// valueAt returns a value that is so far over a field's limit.
func valueAt(f capability.Field, over int) any {
	n, _ := strconv.Atoi(f.Max())
	switch n += over; {
	case f.Kind == capability.Int:
		return n
	case f.Kind == capability.Duration:
		most, _ := time.ParseDuration(f.Max())
		return (most + time.Duration(over)*time.Second).String()
	case f.Kind == capability.Strings:
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprint("a", i)
		}
		text, _ := json.Marshal(items)
		return string(text)
	case f.Type.Name() == "Value": // any JSON, by its bytes
		return strings.Repeat("a", n-len(`""`))
	case f.Kind == capability.Document, f.Kind == capability.Files:
		return make([]struct{}, n)
	}
	return strings.Repeat("é", n)
}
