package harness

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// Request is a wish to start a harness.
type Request struct {
	Actor policy.Actor
	// Args are the user's own arguments, and Dir the working directory.
	Args []string
	Dir  string
	// Confined says that this process is in a seat's sandbox.
	Confined bool
}

// Launch is how to start a harness.
type Launch struct {
	// Env holds the variables to add, each as NAME=value.
	Env []string `json:"env"`
	// Args follow the program's name.
	Args []string `json:"args"`
	// Files must be applied first.
	Files []File `json:"files"`
}

type launcher struct {
	planner
	Request
	name  string
	rules Rules
	// env and flags are what mosaic adds.
	env, flags []string
}

// Launch plans the start of a harness. It changes nothing.
func (d Desk) Launch(ctx context.Context, name string, req Request) (Launch, error) {
	rules, err := d.Rules(ctx)
	if err != nil {
		return Launch{}, err
	}
	l := &launcher{planner: planner{Desk: d}, Request: req, name: name, rules: rules}
	map[string]func(){Claude: l.claude, Codex: l.codex, Pi: l.pi}[name]()
	return Launch{l.env, slices.Concat(l.flags, l.Args), l.files}, l.err()
}

// configure passes a folder on unless it is the default, and returns the one that the harness
// will use. Claude Code looks for its sign-in elsewhere once the variable is set, even to the usual folder.
func (l *launcher) configure(variable string, setting registry.Value) string {
	if setting.Value == "" || setting.Source == registry.FromDefault {
		return cmp.Or(l.Host.Getenv(variable), setting.Value)
	}
	l.env = append(l.env, variable+"="+setting.Value)
	return setting.Value
}

// claude joins each flag to its value, since --mcp-config would swallow the user's prompt.
// Claude Code keeps only the last of a flag, so the user's settings and prompt are merged with ours.
func (l *launcher) claude() {
	dir := l.configure(ClaudeDirVariable, l.Registry.ClaudeConfigDir)
	l.configure("CLAUDE_SECURESTORAGE_CONFIG_DIR", l.Registry.ClaudeSecureStorageDir)
	own := l.take("--settings")
	if own != "" && !strings.HasPrefix(strings.TrimSpace(own), "{") {
		own = l.read(own)
	}
	settings, err := l.rules.claudeSettings([]byte(own))
	if err != nil {
		l.problems = append(l.problems, envelope.Invalid.New("harness.settings", "--settings: %w", err))
	}
	unbridged := slices.DeleteFunc(l.skills(), func(skill string) bool {
		_, err := l.Host.Stat(path.Join(dir, "skills", path.Base(skill)))
		return err == nil || l.Confined // in a seat, the launcher syncs
	})
	more := l.take("--append-system-prompt")
	if file := l.take("--append-system-prompt-file"); file != "" {
		more = paragraphs(more, l.read(file))
	}
	l.flags = []string{
		"--settings=" + l.cached("settings.json", settings),
		`--mcp-config={"mcpServers":{"mosaic":{"command":"mosaic","args":["mcp","serve"]}}}`,
		"--append-system-prompt-file=" + l.prompt(unbridged, more),
	}
}

// codex reads rules and hooks only from its own folder, so those two files are brought up to date.
func (l *launcher) codex() {
	l.addCodexRules(l.rules)
	var own codexConfig
	_, err := l.plan(Codex, l.codexConfigPath(), func(text []byte) (_ []byte, err error) {
		own, err = parseCodex(text)
		return text, err
	})
	l.problems = append(l.problems, err)
	var overrides []string
	for _, line := range l.codexServer(l.rules).lines() {
		overrides = append(overrides, "mcp_servers.mosaic."+strings.Replace(line, " = ", "=", 1))
	}
	overrides = append(overrides, "developer_instructions="+quote(paragraphs(l.rules.guide(l.Actor, l.skills()), l.namedDocuments(), own.Instructions)))
	if l.Confined { // Codex cannot make its own sandbox within the seat's
		overrides = append(overrides, `sandbox_mode="danger-full-access"`)
	}
	if relay := l.Host.Getenv("OPENAI_BASE_URL"); l.Confined && relay != "" {
		overrides = append(overrides, `model_provider="mosaicd"`, `model_providers.mosaicd={name="mosaicd",env_key="OPENAI_API_KEY",base_url=`+quote(relay)+"}")
	}
	for _, override := range overrides {
		l.flags = append(l.flags, "-c", override)
	}
}

func (l *launcher) pi() {
	dir := l.configure("PI_CODING_AGENT_DIR", l.Registry.PiAgentDir)
	if len(l.Args) > 0 && slices.Contains(strings.Fields("install remove uninstall update list config auth mcp"), l.Args[0]) {
		return // Pi's own commands start no agent, and must come first
	}
	l.flags = []string{
		"--extension", l.shipped("runtime/pi/mosaic-extension.ts"), "--extension", l.shipped("runtime/pi/goal-extension.ts"),
		"--append-system-prompt", l.prompt(nil),
	}
	// Pi looks for this file only while it is given no such flag.
	own := path.Join(dir, "APPEND_SYSTEM.md")
	if _, err := l.Host.Stat(own); err == nil && !slices.Contains(l.Args, "--append-system-prompt") {
		l.flags = append(l.flags, "--append-system-prompt", own)
	}
	for _, dir := range l.skills() {
		l.flags = append(l.flags, "--skill", dir)
	}
}

// take removes a flag from the user's arguments, and returns its last value.
func (l *launcher) take(flag string) (value string) {
	var kept []string
	rest := l.Args
	for ; len(rest) > 0 && rest[0] != "--"; rest = rest[1:] {
		if joined, ok := strings.CutPrefix(rest[0], flag+"="); ok {
			value = joined
		} else if rest[0] == flag && len(rest) > 1 {
			value, rest = rest[1], rest[1:]
		} else {
			kept = append(kept, rest[0])
		}
	}
	l.Args = slices.Concat(kept, rest)
	return value
}

// read returns the text of a file that the user named.
func (l *launcher) read(file string) string {
	if !path.IsAbs(file) {
		file = path.Join(l.Dir, file)
	}
	f, err := l.plan(l.name, file, func(text []byte) ([]byte, error) { return text, nil })
	if f.State == Missing {
		err = envelope.Invalid.New("harness.settings", "%s does not exist; check the path", file)
	}
	l.problems = append(l.problems, err)
	return string(f.content)
}

// quote writes a string as JSON does, which TOML reads too.
func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // bad UTF-8 is replaced
	return string(quoted)
}
