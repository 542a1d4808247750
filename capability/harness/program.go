package harness

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Program is a harness as it is installed.
type Program struct {
	// Name is its command, and Title its makers' name for it.
	Name, Title string
	// Oldest is the first version that mosaic accepts. An older one ignores settings and events in silence.
	Oldest [3]int
	// Install says how to get it.
	Install string
}

// Programs returns the three harnesses.
func Programs() []Program {
	return []Program{
		{Claude, "Claude Code", [3]int{2, 1, 0}, "`npm install -g @anthropic-ai/claude-code`"},
		{Codex, "Codex", [3]int{0, 147, 0}, "`npm install -g @openai/codex`"},
		{Pi, "Pi", [3]int{1, 1, 0}, "`npm install -g @earendil-works/pi-coding-agent`, on Node 22.19 or later"},
	}
}

// Unavailable is the error for a harness that cannot be used, with how to get one that can.
func (p Program) Unavailable(code, problem string) error {
	return envelope.Unavailable.New(code, "%s %s; get %s or later with %s", p.Title, problem, dotted(p.Oldest), p.Install)
}

// CheckVersion judges what the program printed for --version.
func (p Program) CheckVersion(output string) error {
	for word := range strings.FieldsSeq(output) {
		var v [3]int
		if _, err := fmt.Sscanf(strings.TrimPrefix(word, "v"), "%d.%d.%d", &v[0], &v[1], &v[2]); err != nil {
			continue
		}
		if slices.Compare(v[:], p.Oldest[:]) < 0 {
			return p.Unavailable("harness.too_old", dotted(v)+" is too old")
		}
		return nil
	}
	return p.Unavailable("harness.broken", "does not say its version")
}

func dotted(v [3]int) string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }
