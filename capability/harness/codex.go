package harness

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/mosaicstack/mosaic/capability"
)

// list writes plain names as a list, in a form that both TOML and Starlark read.
func list(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// codexRules returns the whole of mosaic.rules. Codex runs what is allowed outside its
// sandbox, so what changes the caller's own files is left out as well.
func (r Rules) codexRules() []byte {
	text := []byte("# Written by mosaic, which replaces it. Put rules of your own in another file.\n")
	rule := func(command, decision, why string) {
		text = fmt.Appendf(text, "prefix_rule(pattern=%s, decision=%q, justification=%q)\n", list(strings.Fields(command)), decision, why)
	}
	rule("tea", "forbidden", "Use mosaic instead; see `mosaic capability list`")
	for _, d := range r.unasked() {
		if d.Place != capability.OnSeat || !d.Mutates() {
			rule("mosaic "+d.Path, "allow", "mosaic's policy judges each call")
		}
	}
	for _, d := range r.Refused {
		rule("mosaic "+d.Path, "forbidden", "mosaic's policy does not grant it")
	}
	return text
}

// server is the part of Codex's table mcp_servers.mosaic that mosaic owns.
type server struct {
	Command   string   `toml:"command"`
	Args      []string `toml:"args"`
	Variables []string `toml:"env_vars"`
	Tools     []string `toml:"enabled_tools"`
	Approval  string   `toml:"default_tools_approval_mode"`
	// URL stays empty: Codex refuses one beside a command.
	URL string `toml:"url"`
	// Codex takes whole numbers of seconds and fractions alike.
	Startup float64 `toml:"startup_timeout_sec"`
	Timeout float64 `toml:"tool_timeout_sec"`
}

func (d Desk) codexServer(r Rules) server {
	s := server{Command: "mosaic", Args: []string{"mcp", "serve"}, Variables: d.Registry.Variables(), Approval: "approve", Startup: 30, Timeout: 3600}
	for _, def := range r.unasked() {
		s.Tools = append(s.Tools, capability.ToolName(def.ID))
	}
	return s
}

// lines returns each key but the URL, with its value. The library's encoder is not worth its size for these.
func (s server) lines() []string {
	return []string{
		"command = " + quote(s.Command), "args = " + list(s.Args), "env_vars = " + list(s.Variables), "enabled_tools = " + list(s.Tools),
		"default_tools_approval_mode = " + quote(s.Approval),
		fmt.Sprint("startup_timeout_sec = ", s.Startup), fmt.Sprint("tool_timeout_sec = ", s.Timeout),
	}
}

// codexConfig is the part of config.toml that mosaic reads.
type codexConfig struct {
	Instructions string `toml:"developer_instructions"`
	Servers      struct {
		Mosaic server `toml:"mosaic"`
	} `toml:"mcp_servers"`
}

// parseCodex locates a problem without quoting the file, which may hold a secret.
func parseCodex(text []byte) (config codexConfig, err error) {
	if err = toml.Unmarshal(text, &config); err == nil {
		return config, nil
	}
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := located.Position()
		return config, fmt.Errorf("line %d, column %d: not valid TOML, or a value of the wrong type", line, column)
	}
	return config, errors.New("not valid TOML; look for a key or a table that appears twice")
}

// config is an edit. It changes only mosaic's own keys, so comments and layout stay.
func (s server) config(text []byte) ([]byte, error) {
	settled := func(text []byte) (bool, error) {
		config, err := parseCodex(text)
		return config.Servers.Mosaic.URL == "" && slices.Equal(config.Servers.Mosaic.lines(), s.lines()), err
	}
	if done, err := settled(text); done || err != nil {
		return text, err
	}
	text = s.splice(text)
	if done, err := settled(text); !done || err != nil {
		return nil, errors.New("mcp_servers.mosaic must have no url, and be a table under the header [mcp_servers.mosaic], not an inline one")
	}
	return text, nil
}

// splice replaces the values of mosaic's keys where they stand, and adds the rest below the table's header.
func (s server) splice(text []byte) []byte {
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	header, pairs := findServer(text)
	if header < 0 {
		if len(text) > 0 {
			text = slices.Concat(bytes.TrimRight(text, "\r\n"), []byte(newline+newline))
		}
		return slices.Concat(text, []byte("[mcp_servers.mosaic]"+newline+strings.Join(s.lines(), newline)+newline))
	}
	text, rest := slices.Clone(text), s.lines()
	for _, p := range slices.Backward(pairs) {
		if i := slices.IndexFunc(rest, func(line string) bool { return strings.HasPrefix(line, p.key+" = ") }); i >= 0 {
			text = slices.Replace(text, int(p.Offset), int(p.Offset+p.Length), []byte(rest[i])...)
			rest = slices.Delete(rest, i, i+1)
		}
	}
	return slices.Insert(text, header, []byte(strings.Join(slices.Insert(rest, 0, ""), newline))...)
}

// pair is where a key stands with its value.
type pair struct {
	key string
	unstable.Range
}

// findServer returns the end of the line [mcp_servers.mosaic], or -1, and that table's pairs.
func findServer(text []byte) (header int, pairs []pair) {
	var parser unstable.Parser
	header, inside := -1, false
	for parser.Reset(text); parser.NextExpression(); {
		e := parser.Expression()
		var key []string
		end := 0
		for part := e.Key(); part.Next(); {
			key, end = append(key, string(part.Node().Data)), int(part.Node().Raw.Offset)
		}
		if e.Kind != unstable.KeyValue {
			if inside = slices.Equal(key, []string{"mcp_servers", "mosaic"}); inside {
				header = end + strings.IndexAny(string(text[end:])+"\n", "\r\n")
			}
		} else if inside {
			pairs = append(pairs, pair{strings.Join(key, "."), e.Raw})
		}
	}
	return header, pairs
}
