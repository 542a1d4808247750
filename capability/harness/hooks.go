package harness

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The hook events, as Claude Code names them.
const (
	PreToolUse       = "PreToolUse"
	PostToolUse      = "PostToolUse"
	SessionStart     = "SessionStart"
	UserPromptSubmit = "UserPromptSubmit"
	Stop             = "Stop"
)

// hookCommand starts each of mosaic's hooks, and tells them from the user's.
const hookCommand = "mosaic harness hook"

// hookGroup is one entry of an event's hooks.
type hookGroup struct {
	Matcher string    `json:"matcher,omitzero"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

func (doc *document) addHooks() {
	// Only exit 2 blocks, and a missing program must block too. At the other events it would stop the user's prompt.
	doc.addHook(PreToolUse, hookGroup{"Bash", []handler{{"command", hookCommand + " || exit 2", 30}}})
	for _, event := range []string{SessionStart, UserPromptSubmit, PostToolUse, Stop} {
		doc.addHook(event, hookGroup{Hooks: []handler{{"command", hookCommand + " || exit 1", 30}}})
	}
}

// addHook puts want in the place of every group that holds only mosaic's hook.
func (doc *document) addHook(event string, want hookGroup) {
	var groups []jsontext.Value
	found := false
	for _, raw := range doc.Hooks[event] {
		var g hookGroup
		ours := json.Unmarshal(raw, &g) == nil && len(g.Hooks) == 1 && strings.HasPrefix(g.Hooks[0].Command, hookCommand)
		if same := ours && g.Matcher == want.Matcher && g.Hooks[0] == want.Hooks[0]; !ours || same && !found {
			groups, found = append(groups, raw), found || same
		}
	}
	if !found {
		raw, _ := json.Marshal(want) // plain data always marshals
		groups = append(groups, raw)
	}
	if !found || len(groups) != len(doc.Hooks[event]) {
		set(doc, "hooks."+event, groups)
	}
}

// codexHooks is an edit. Codex takes Claude Code's form of hooks.
func codexHooks(text []byte) ([]byte, error) {
	doc := parseSettings(text)
	doc.addHooks()
	return doc.result()
}
