package main

import (
	"os"
	"strings"
)

// harnessSuite times the hook and the goal reducer as whole processes.
func harnessSuite(b *bench) {
	s := b.newShell().asSeat("dev")
	b.Must(os.MkdirAll(s.home+"/.config/mosaic/tools", 0o700))
	b.Must(os.WriteFile(s.home+"/.config/mosaic/config.json", []byte(`{"instances": {"gitea": {"home": {"url": "https://git.example.test"}}}}`), 0o600))
	answers := func(s shell, command, input, want string) func() {
		return func() {
			if out := string(s.piping(input).run("mosaic", "harness", command)); !strings.Contains(out, want) || want == "" && out != "" {
				b.Fatalf("%s answered %q", input, out)
			}
		}
	}
	bash := func(command string) string {
		return `{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "` + command + `"}}`
	}
	const memory = `"memory": {"state": {"schemaVersion": 1, "goal": "Make the tests pass", "phase": "active", "maxTurns": 40}}`
	jobs := []struct {
		name string
		run  func()
	}{
		{"hook, a command that passes", answers(s, "hook", bash("go test ./... 2>&1 | tail -20 && git status"), "")},
		{"hook, curl to the forge", answers(s, "hook", bash("curl -s https://git.example.test/api/v1/repos/a/b/issues"), "git issue list")},
		{"goal reducer, a request", answers(s, "goal", `{"type": "context", `+memory+`}`, "contract")},
		{"goal reducer, a report", answers(s, "goal", `{"type": "report", "report": {"status": "continue", "summary": "Fixed the token check"}, `+memory+`}`, "pending")},
	}
	version, node := s.job("mosaic version"), func() { s.run("node", "-e", "") }
	for _, job := range jobs {
		t := medians(40, job.run, version, node)
		report(job.name, ms(t[0]), "mosaic version", ms(t[1]), atMost(1.5))
		report(job.name, ms(t[0]), "an empty Node script", ms(t[2]), atMost(0.25))
	}

	// The peer is a whole process too, so what it takes beyond `mosaic version` is the read.
	remote := b.TempDir()
	s.run("git", "init", "-q", "--bare", remote)
	reader := b.fleetSite("usc", remote).asSeat("dev")
	list, mail := reader.job("mosaic comms message list --unread"), `{"hook_event_name": "PostToolUse", "session_id": "s"}`
	list()
	b.fleetSite("homelab", remote).asSeat("orch").deliver("dev@usc")
	answers(reader, "hook", mail, messageText)()
	t := medians(40, answers(reader, "hook", mail, ""), version, list)
	report("hook, an event that fetches mail", ms(t[0]), "1.5 × mosaic version, and one inbox read", ms(t[1]*3/2+t[2]-t[1]), atMost(1))
}
