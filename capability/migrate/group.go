package migrate

import (
	"path"
	"slices"
	"strings"
)

// Group is the kind of a caller.
type Group string

// The eight groups.
const (
	Guides     Group = "skills-and-guides"
	Hooks      Group = "hooks-and-harness"
	Scheduled  Group = "units-and-timers"
	Launchers  Group = "launchers-and-provisioning"
	Tests      Group = "tests-and-ci"
	Direct     Group = "direct-agent-commands"
	ToolToTool Group = "tool-to-tool"
	Production Group = "production"
)

// groupOf tells a file's group from its path, as seen from its root. The first rule that
// fits wins, and what fits none is treated with the most care.
func groupOf(file string) Group {
	rules := []struct {
		group    Group
		patterns string
	}{
		{Scheduled, "systemd *.service *.timer *.socket crontab* anacrontab cron cron.* *.cron"},
		{Direct, "*_history history *.jsonl transcripts .claude/commands .codex/prompts"},
		{Guides, "skills *.md *.mdc *.mdx *.rst *.adoc"},
		{Tests, "test tests testdata spec test[-_]* *[-_.]test.* *.spec.* *.bats .ci ci .github .gitea .woodpecker* .gitlab-ci.yml jenkinsfile"},
		{Hooks, "hooks .husky .githooks .claude* .codex .pi .cursor .mcp.json .gitconfig gitconfig .git/config git/config .pre-commit*"},
		{Guides, "guides docs"},
		{Production, "prod production srv"},
		{Launchers, "bin sbin *launch* *provision* *bootstrap* install* setup* ansible *dockerfile* *compose.y*ml makefile " +
			".bash* .zsh* .zprofile .profile profile profile.d .envrc environment environment.d *.fish *tmux.conf *.desktop"},
	}
	parts := strings.Split(strings.ToLower(file), "/")
	for _, rule := range rules {
		if slices.ContainsFunc(strings.Fields(rule.patterns), func(pattern string) bool { return hasRun(parts, pattern) }) {
			return rule.group
		}
	}
	return Production
}

// hasRun reports whether consecutive parts of a path match a pattern of path.Match.
func hasRun(parts []string, pattern string) bool {
	n := strings.Count(pattern, "/") + 1
	for i := 0; i+n <= len(parts); i++ {
		if ok, _ := path.Match(pattern, strings.Join(parts[i:i+n], "/")); ok {
			return true
		}
	}
	return false
}
