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

// trial is a test in some package that tries both sides of a limit, and the constant behind each of that limit's figures.
type trial struct{ constants, test string }

func (tr trial) figures(t *testing.T) (figures []int) {
	for name := range strings.FieldsSeq(tr.constants) {
		figures = append(figures, valueOf(t, name))
	}
	return figures
}

// triedElsewhere has each limit that has no probe.
func triedElsewhere() map[string]trial {
	return map[string]trial{
		"Refs in a push ‡":                             {"transport/smarthttp.MaxUpdates", "seatproxy.TestAPushOfTooManyRefsIsRefusedWhole"},
		"References that a census lists of one file ‡": {"capability/migrate.MaxPerFile", "migrate.TestCensusCountsWhatItDoesNotList"},
		"Markdown in the terminal chat ‡":              {"frontends/tui.maxMarkdown", "tui.TestALongTextIsShownAsItIs"},
		"Messages shown in the terminal chat ‡":        {"frontends/tui.shown", "tui.TestALongConversationSaysWhatIsLeftOut"},
		"Lines of a draft in the terminal chat ‡":      {"frontends/tui.maxDraftLines", "tui.TestAPastePastADraftsLimitsIsRefusedWhole"},
		"A draft in the terminal chat ‡":               {"frontends/tui.maxDraftBytes", "tui.TestAPastePastADraftsLimitsIsRefusedWhole"},

		"A call":                               {"capability.defaultTimeout", "engine.TestACallHasThirtySecondsOrItsOwnTime"},
		"A read-back":                          {"capability/engine.readBackTimeout", "engine.TestAReadBackHasTenSecondsAfterTheCalls"},
		"A wait before a read is tried again":  {"transport/httpx.longestWait", "httpx.TestAReadSitsOutFiveSecondsAndNoMore"},
		"Sending a request, or taking a reply": {"frontends/httpapi.patience", "daemon.TestARequestOrAReplyHasTenSecondsAndOneForEachMiB"},
		"Reads, once mosaicd is stopping":      {"frontends/daemon.readGrace", "daemon.TestReadsHaveTwoSecondsOnceItIsStopping"},
		"Writes, once mosaicd is stopping":     {"frontends/daemon.drainTimeout", "daemon.TestWritesHaveThreeMinutesOnceItIsStopping"},
		"A chat reply":                         {"capability/chat.replyTimeout", "chat.TestAReplyEndsAfterThirtyMinutesAndKeepsItsText"},
		"A gate":                               {"capability/macp.DefaultTimeout", "macp.TestAGateHasThirtyMinutesUnlessItOrItsTaskSaysOtherwise"},
		"An attempt's runtime":                 {"adapter/worker.defaultTimeout", "worker.TestARuntimeHasAnHourUnlessItsTaskSaysOtherwise"},
		"The pause before another attempt":     {"capability/coord.longestRetryDelay", "coord.TestThePauseBeforeAnAttemptDoublesUpToAnHour"},
		"A request for approval":               {"policy.longestApprovalLife", "approval.TestARequestLastsAnHourOrAtMostSevenDays"},
		"A session":                            {"capability/account.Remembered", "account.TestASessionLastsSevenDaysAndIsRenewedOnceADay"},
		"A session with `rememberMe: false`":   {"capability/account.Brief", "account.TestABriefSessionLastsADayHoweverItIsUsed"},
		"A link to reset or verify":            {"capability/account.LinkLife", "account.TestALinkWorksOnceWithinADay"},
		"An idle MCP session":                  {"frontends/mcp.idleLimit", "mcp.TestASessionEndsAfterThirtyIdleMinutes"},

		"A seat's or a user's calls": {"", "engine.TestOnlyAGrantsRateLimitsCalls"},
		"Wrong passwords for one account from one address, or in `change-password` from any": {"frontends/authapi.loginBurst frontends/authapi.loginEvery", "authapi.TestThreeWrongPasswordsAndThenOneInTenSeconds"},
		"All attempts to sign in from one address":                                           {"frontends/authapi.addressBurst frontends/authapi.addressEvery", "authapi.TestSixtySignInsFromAnAddressAndThenOneASecond"},
		"Strangers' calls that are recorded in the trail":                                    {"frontends/httpapi.strangerBurst frontends/httpapi.strangerEvery", "httpapi.TestSixtyStrangersAreRecordedAndThenOneASecond"},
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
