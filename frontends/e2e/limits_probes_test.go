//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/agentlog"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/capability/goal"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/transport/fault"
	"github.com/mosaicstack/mosaic/transport/socket"
)

func letters(n int) string { return strings.Repeat("a", n) }

// wide returns n bytes that end in characters of two bytes each.
func wide(n int) string { return letters(n%2) + strings.Repeat("é", n/2) }

// padded puts as many letters in place of %s as make it n bytes long.
func padded(format string, n int) string {
	return fmt.Sprintf(format, letters(n-len(format)+len("%s")))
}

// spaced adds as many spaces as make it n bytes long.
func spaced(text string, n int) string { return text + strings.Repeat(" ", n-len(text)) }

// numbered joins n items with commas, each with its number in place of %d.
func numbered(format string, n int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

func callProbes() map[string]probe {
	task := func(r *rig, document string) string {
		return objection(r.piping(document).call("task", "validate", "--input", "-"))
	}
	return map[string]probe{
		"A body": {try: func(r *rig, n int) string { // of the character that JSON makes longest
			return objection(r.brokered().dev.post(strings.Repeat("\x01", n)))
		}},
		"A JSON document": {try: func(r *rig, n int) string { return task(r, padded(`{"id":"a","title":"A","description":"%s"}`, n)) }},
		"Nesting in a JSON document": {try: func(r *rig, n int) string {
			return task(r, `{"id":"a","title":"A","metadata":`+strings.Repeat(`{"a":`, n-1)+"1"+strings.Repeat("}", n))
		}},
		"The files of one call, such as a release's assets": {try: func(r *rig, n int) string {
			r.WriteFile("a.bin", letters(n/2))
			r.WriteFile("b.bin", letters(n-n/2))
			return objection(r.brokered().operator.onRepo("git", "release", "create", fmt.Sprint("v", n), "--asset", "a.bin", "--asset", "b.bin"))
		}},
		"A target or an argument, a whole list included": {try: func(r *rig, n int) string {
			return objection(r.brokered().operator.call("brain", "task", "create", "--title", "A", "--command", letters(n)))
		}},
		"Characters in an idempotency key": {try: func(r *rig, n int) string {
			return objection(r.brokered().dev.post("text", "--idempotency-key", letters(n)))
		}},
		"Characters in a correlation id": {try: func(r *rig, n int) string {
			return objection(r.call("identity", "whoami", "--correlation-id", letters(n)))
		}},
		"A configuration or credential file": {try: func(r *rig, n int) string {
			r.WriteFile(r.Host.ConfigPath(), spaced("{}", n))
			return objection(r.call("registry", "validate"))
		}},
		"One reply from a provider": {try: func(r *rig, n int) string {
			r.Forge.Heal()
			number := r.Forge.AddIssue(gittest.Issue{Title: "A"})
			r.Forge.FailReads(fault.Fault{Forwarded: true, Reply: func(w http.ResponseWriter, _ *http.Request, upstream []byte) {
				fmt.Fprint(w, spaced(string(upstream), n))
			}})
			return objection(r.onRepo("git", "issue", "view", fmt.Sprint(number)))
		}},
		"A result from mosaicd †": {try: probeResult},
		"A file that migration or integrity reads whole †": pinsProbe(func(r *rig, pins string) envelope.Raw {
			r.WriteFile("long", pins)
			return r.call("integrity", "verify", "tree", "--pins", "long")
		}),
		"The same from a pipe": pinsProbe(func(r *rig, pins string) envelope.Raw {
			return r.piping(pins).call("integrity", "verify", "tree", "--pins", "/dev/stdin")
		}),
		"Characters in a password": {try: func(r *rig, n int) string {
			return objection(r.brokered().operator.piping(strings.Repeat("é", n)).call("admin", "user", "create", fmt.Sprint(n, "@example.test"), "--name", "A", "--input", "-"))
		}},
		"One caller's unanswered requests for approval": {try: func(r *rig, n int) string {
			d := r.brokered()
			if r.made == 0 {
				grant := `{"schemaVersion": 1, "grants": [{"lanes": ["implementer"], "capabilities": ["git.issue.comment"], "approval": true}]}`
				expect(r.t, d.operator.piping(grant).call("policy", "apply", "--input", "-"), envelope.Succeeded)
			}
			for ; r.made < n; r.made++ {
				if res := d.dev.begin(fmt.Sprint(r.made)).result(); !res.Has("approval.required") {
					return objection(res)
				}
			}
			return ""
		}},
	}
}

// pinsProbe verifies a tree against pins that are n bytes long.
func pinsProbe(verify func(r *rig, pins string) envelope.Raw) probe {
	return probe{try: func(r *rig, n int) string {
		r.WriteFile("tree/a", "a")
		expect(r.t, r.call("integrity", "pin", "tree", "--pins", fmt.Sprint(n)), envelope.Succeeded)
		pins, err := os.ReadFile(filepath.Join(r.Dir, fmt.Sprint(n)))
		is.New(r.t).NoErr(err)
		said := objection(verify(r, spaced(string(pins), n)))
		is.New(r.t).True(said == "" || strings.Contains(said, " MiB")) // it names the limit
		return said
	}}
}

// probeResult has a stand-in for mosaicd answer with an issue that makes its result n bytes long.
func probeResult(r *rig, n int) string {
	path := filepath.Join(r.Host.Home, "broker.sock")
	l, err := socket.Listen(path)
	is.New(r.t).NoErr(err)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		var call envelope.Invocation
		_ = json.UnmarshalRead(req.Body, &call)
		res := envelope.Answer(call.Request)
		res.ExecutionMode, res.IdentityTrust, res.Audit, res.Data = envelope.Mosaicd, envelope.RuntimeVerified, envelope.Recorded("evt_1"), []byte(`{"body":"%s"}`)
		text, _ := json.Marshal(res)
		fmt.Fprint(w, padded(string(text), n))
	})}
	go func() { _ = server.Serve(l) }()
	defer server.Close()
	r.WriteFile(r.Host.UserTopologyPath(), fmt.Sprintf(`{"schemaVersion": 1, "mode": "broker", "broker": {"socket": %q}}`, path))
	return objection(capped(r.shell, 2<<30).onRepo("git", "issue", "view", "1")) // reading and printing it each take copies
}

func listProbes() map[string]probe {
	return map[string]probe{
		"Items from mosaicd's store or a mailbox": {try: func(r *rig, n int) string {
			for client := r.client(); r.made < n; {
				lines := make([]agentlog.Line, min(n-r.made, 1000))
				for i := range lines {
					lines[i].Content = "a"
				}
				_, err := agentlog.Add.Call(r.t.Context(), client, agentlog.AddInput{Session: "s", Lines: lines})
				is.New(r.t).NoErr(err)
				r.made += len(lines)
			}
			return objection(r.brokered().operator.call("log", "entry", "search", "--all"))
		}},
		"Their texts together": {slack: 8 << 10, try: func(r *rig, n int) string { // ids and addresses count too
			for client := r.client(); r.made < n; {
				body := letters(min(n-r.made, capability.MaxText))
				_, err := comms.MessageSend.Call(r.t.Context(), client, comms.SendInput{Address: "dev", Body: capability.Private(body)})
				is.New(r.t).NoErr(err)
				r.made += len(body)
			}
			expect(r.t, r.brokered().dev.call("comms", "message", "list", "--all"), envelope.Succeeded) // which shows only their starts
			return objection(r.brokered().operator.call("comms", "inbox", "view", "dev", "--all"))
		}},
		"Rows read from a forge": {try: func(r *rig, n int) string {
			r.Forge.Heal()
			r.Forge.FailReads(fault.Fault{Reply: func(w http.ResponseWriter, req *http.Request, _ []byte) {
				page, _ := strconv.Atoi(req.FormValue("page"))
				w.Header().Set("X-Total-Count", fmt.Sprint(n))
				fmt.Fprint(w, "[", numbered(`{"id":`+fmt.Sprint(page)+`%02d,"title":"a","state":"open"}`, max(min(50, n-50*(page-1)), 0)), "]")
			}})
			return objection(r.onRepo("git", "milestone", "list", "--all"))
		}},
		"Events of the trail; `audit event export` has no limit": {try: func(r *rig, n int) string {
			client := r.client()
			_, err := capability.Each(make([]int, n-r.made), func(int) (int, error) {
				_, err := identity.Whoami.Call(r.t.Context(), client, capability.None{}, capability.WithCorrelationID("many"))
				return 0, err
			})
			is.New(r.t).NoErr(err)
			r.made = n
			return objection(r.brokered().operator.call("audit", "event", "list", "--correlation-id", "many", "--all"))
		}},
	}
}

func taskProbes() map[string]probe {
	mission := func(tasks func(n int) string) probe {
		return probe{try: func(r *rig, n int) string {
			return objection(r.brokered().operator.piping(`{"title": "M", "tasks": [`+tasks(n)+`]}`).call("coord", "mission", "import", "--input", "-"))
		}}
	}
	const plain = `{"id": "t%d", "title": "T"}`
	one := func(members string, args ...any) string {
		return fmt.Sprintf(`{"id": "a", "title": "A", `+members+"}", args...)
	}
	gate := func(r *rig, kind, output string) envelope.Raw {
		r.WriteFile("output", output)
		return r.piping(one(`"quality_gates": [{"type": %q, "command": "cat output"}]`, kind)).call("gate", "run", "--input", "-")
	}
	return map[string]probe{
		"Tasks in a mission": mission(func(n int) string { return numbered(plain, n) }),
		"A task's dependencies": mission(func(n int) string {
			return numbered(plain, n) + "," + one(`"depends_on": [%s]`, numbered(`"t%d"`, n))
		}),
		"A task's gates":                          mission(func(n int) string { return one(`"quality_gates": [%s]`, numbered(`"echo %d"`, n)) }),
		"A task's attempts":                       mission(func(n int) string { return one(`"max_attempts": %d`, n) }),
		"Characters in a task's title":            mission(func(n int) string { return fmt.Sprintf(`{"id": "a", "title": %q}`, strings.Repeat("é", n)) }),
		"Characters in a task's key":              mission(func(n int) string { return fmt.Sprintf(`{"id": %q, "title": "A"}`, letters(n)) }),
		"A task's or a gate's command":            mission(func(n int) string { return one(`"command": %q`, letters(n)) }),
		"Seconds in a task's or a gate's timeout": mission(func(n int) string { return one(`"timeout_seconds": %d`, n) }),
		"A requirements document": {try: func(r *rig, n int) string {
			r.WriteFile("docs/PRD.md", padded("# T\n## Problem\n%s\n## Goals\n- G\n## Requirements\n### R1: R\n- [ ] C\n", n))
			return objection(r.call("prd", "validate"))
		}},
		"A review's standard output": {try: func(r *rig, n int) string {
			if res := gate(r, "ai-review", spaced(`{"stats": {"blockers": 0}}`, n)); res.Status != envelope.Succeeded {
				return strings.ReplaceAll(string(res.Data), " ", "")
			}
			return ""
		}},
		"A gate's output": {try: func(r *rig, n int) string {
			if data := string(gate(r, "mechanical", letters(n)).Data); !strings.Contains(data, letters(n)) {
				return data
			}
			return ""
		}},
		"A line of an event file": {try: func(r *rig, n int) string {
			r.WriteFile("events", padded(`{"schema_version":1,"event_type":"task.started","message":"%s"}`+"\n", n))
			return objection(r.call("event", "list", "--events", "events"))
		}},
		"Characters in a line of an agent's log": {try: func(r *rig, n int) string {
			return objection(r.brokered().operator.piping(`[{"content": "`+letters(n)+`"}]`).call("log", "entry", "add", "--session", "s", "--input", "-"))
		}},
		"Files in OpenClaw's configuration": {try: func(r *rig, n int) string {
			r.WriteFile(filepath.Join(filepath.Dir(r.Host.OpenClawPath()), "key.json"), `{env: {ANTHROPIC_API_KEY: "a-key-of-some-length"}}`)
			r.WriteFile(r.Host.OpenClawPath(), `{"$include": [`+strings.Repeat(`"key.json",`, n-1)+`]}`)
			return objection(r.call("credential", "check", "anthropic"))
		}},
	}
}

func harnessProbes() map[string]probe {
	answer := func(r *rig, command, event string) string {
		stdout, stderr, code := r.piping(event).text("harness", command)
		if code == 0 && !strings.Contains(stdout, `"warning"`) {
			return ""
		}
		return stderr + stdout
	}
	check := func(r *rig, command string) string {
		return answer(r, "hook", fmt.Sprintf(`{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": %q}}`, command))
	}
	command := func(r *rig, text string) string {
		return answer(r, "goal", fmt.Sprintf(`{"type": "command", "idle": true, "text": %q}`, text))
	}
	return map[string]probe{
		"An event for the hook": {try: func(r *rig, n int) string {
			return answer(r, "hook", padded(`{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"content": "%s"}}`, n))
		}},
		"A command that the hook checks":      {try: func(r *rig, n int) string { return check(r, spaced(strings.Repeat("ls a|wc;", n/8), n)) }},
		"Commands that run one another in it": {try: func(r *rig, n int) string { return check(r, strings.Repeat("eval ", n-1)+"ls") }},
		"What variables add to a command that the hook checks": {try: func(r *rig, n int) string {
			return check(r, fmt.Sprintf("a=%s; b=a; echo %s%s", letters(1024), strings.Repeat("$a ", n/1024), strings.Repeat("$b ", n%1024)))
		}},
		"Items of evidence in a goal's report": {try: func(r *rig, n int) string {
			var reply goal.Reply
			report := goal.Report{Status: "continue", Summary: "Done in part", Evidence: slices.Repeat([]string{"a test"}, n)}
			for _, e := range []goal.Event{{Type: "command", Idle: true, Text: "set Finish"}, {Type: "report", Report: report}} {
				e.Memory = reply.Memory
				event, _ := json.Marshal(e)
				stdout, _, _ := r.piping(string(event)).text("harness", "goal")
				is.New(r.t).NoErr(json.Unmarshal([]byte(stdout), &reply))
			}
			if reply.Refusal != "" {
				return "refusal: " + reply.Refusal
			}
			is.New(r.t).Equal(len(reply.Memory.Pending.Evidence), n)
			return ""
		}},
		"An event of Pi's goal extension": {try: func(r *rig, n int) string { return answer(r, "goal", padded(`{"type": "idle", "text": "%s"}`, n)) }},
		"Characters in a goal":            {try: func(r *rig, n int) string { return command(r, "set "+letters(n)) }},
		"A goal's turns":                  {try: func(r *rig, n int) string { return command(r, fmt.Sprint("set --max-turns ", n, " Finish")) }},
	}
}
