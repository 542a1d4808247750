package cli_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// These tests spell the public names out. Others take them from the code, and so would
// follow a change that breaks every caller.

// members returns a JSON object's members, and their names in order.
func members(t *testing.T, text string) (object map[string]jsontext.Value, names string) {
	is.New(t).NoErr(json.Unmarshal([]byte(text), &object))
	return object, strings.Join(slices.Sorted(maps.Keys(object)), " ")
}

func TestEachVerdictHasItsExitCodeInEveryFormat(t *testing.T) {
	s := newShell(t)
	s.Forge.AddIssue(gittest.Issue{Title: "Thread"})
	for _, c := range []struct {
		status  string
		code    int
		line    string
		prepare func()
	}{
		{"succeeded", 0, comment + "--input -", s.Forge.Heal},
		{"invalid", 2, comment + "--input - --instance unknown", s.Forge.Heal},
		{"denied", 3, "git pr merge 1 --repo acme/widgets --head " + strings.Repeat("a", 40), s.Forge.Heal},
		{"failed", 4, "git issue view 99 --repo acme/widgets", s.Forge.Heal},
		{"uncertain", 5, comment + "--input -", func() { s.Forge.FailNextWrite(fault.Drop) }},
		{"unavailable", 6, "git issue list --repo acme/widgets", func() { s.Forge.FailReads(fault.Answer("401", http.StatusUnauthorized, "")) }},
	} {
		for _, format := range []string{"table", "json"} {
			c.prepare()
			stdout, stderr, code := s.run(c.line+" --format "+format, c.status+format)
			if code != c.code || format == "json" && !strings.Contains(stdout, `"status":"`+c.status+`"`) {
				t.Errorf("%s as %s: exit %d: %s%s", c.status, format, code, stdout, stderr)
			}
		}
	}
}

func TestTheRequestAndTheResultKeepTheirNames(t *testing.T) {
	is, s := is.New(t), newShell(t)
	s.Forge.AddIssue(gittest.Issue{Title: "Thread"})
	stdout, _, _ := s.run(comment+"--input - --format json --instance home --correlation-id c-1 --idempotency-key k-1", "text")
	result, names := members(t, stdout)
	is.Equal(names, "audit capabilityId correlationId data diagnostics executionMode idempotencyKey identityTrust schemaVersion status target")
	for name, want := range map[string]string{
		"schemaVersion": "1", "executionMode": `"local-adapter"`, "identityTrust": `"local-asserted"`, "correlationId": `"c-1"`, "idempotencyKey": `"k-1"`,
		"diagnostics": "[]", "audit": `{"authority":"none","recorded":false}`,
	} {
		is.Equal(string(result[name]), want)
	}
	stdout, _, _ = s.run(comment+"--input - --format json", "more")
	result, _ = members(t, stdout)
	is.True(len(result["correlationId"]) > 10 && len(result["idempotencyKey"]) > 10) // both are generated

	stdout, _, _ = s.run("git issue view 1 --format json", "")
	result, _ = members(t, stdout)
	_, names = members(t, strings.Trim(string(result["diagnostics"]), "[]"))
	is.Equal(names, "code field message retryable")

	brokered, _ := json.Marshal([]any{envelope.Mosaicd, envelope.RuntimeVerified, envelope.Recorded("e")})
	is.Equal(string(brokered), `["mosaicd","runtime-verified",{"authority":"mosaicd","recorded":true,"eventId":"e"}]`)

	req, _, _ := git.IssueComment.Request(git.CommentInput{Repo: s.Repo, Number: 1, Body: "text"})
	req.ActorHint, req.IdempotencyKey = envelope.ActorHint{Seat: "s", Lane: "l"}, "k"
	text, _ := json.Marshal(req)
	request, names := members(t, string(text))
	is.Equal(names, "actorHint arguments capabilityId correlationId idempotencyKey schemaVersion target")
	is.Equal(string(request["actorHint"]), `{"seat":"s","lane":"l"}`)
}

func TestThePilotsDefinitionsAreFrozen(t *testing.T) {
	is, s := is.New(t), newShell(t)
	for verb, want := range map[string]string{"list": `"read" "read"`, "view": `"read" "read"`, "comment": `"bounded-mutation" "uncertain-no-retry"`} {
		stdout, _, _ := s.run("capability view git.issue."+verb+" --format ndjson", "")
		d, _ := members(t, stdout)
		is.Equal(string(d["commandPath"]), `["git","issue","`+verb+`"]`)
		is.Equal(string(d["effect"])+" "+string(d["idempotency"]), want)
		for name := range strings.FieldsSeq("id targetSchema inputSchema outputSchema credentialClass requiredScopes auditRequired timeoutMs adapterId deprecation") {
			is.True(d[name] != nil)
		}
	}
}

func TestHelpListsDomainsAndNoScriptRunner(t *testing.T) {
	is, s := is.New(t), newShell(t)
	help, _, _ := s.run("--help", "")
	for _, group := range []string{"git", "comms", "ci", "registry", "config"} {
		is.True(strings.Contains(help, "\n  "+group+" "))
	}
	_, _, code := s.run("tools git/issue-list.sh", "")
	is.Equal(code, 2)
	paths := map[string]bool{}
	for _, d := range s.As(policy.Reader).Catalog().All() {
		is.True(!paths[d.Path]) // no two capabilities share a command
		paths[d.Path] = true
		stdout, _, code := s.run(d.Path+" --help", "")
		is.True(code == 0 && strings.Contains(stdout, d.Summary)) // and none is out of the parser's reach
	}
}
