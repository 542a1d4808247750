package harness

import (
	"fmt"
	"strings"

	"github.com/mosaicstack/mosaic/policy"
)

const guideStart = `# mosaic
Reach the forge, CI and other agents only through mosaic: its MCP tools, or the mosaic command. Never use tea, curl to the forge, or ~/.config/mosaic/tools.
Each call ends in a verdict. succeeded (exit 0): done. invalid (2): correct the call. denied (3): stop, and do not look for another way. failed (4): not done. unavailable (6): nothing changed; try later. uncertain (5): the write may have landed, so run the very same call again, never a reworded one.
Add --help to a command for its flags, and --format json for one envelope. Text goes in a file or on standard input, with --input.
`

// guide tells an agent who it is, what it may do, and where the skills are that its harness will not find.
func (r Rules) guide(actor policy.Actor, skills []string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%sYou are %s, in the lane %s. You may run these, and policy may narrow their targets:", guideStart, actor.Name, actor.Lane)
	last := ""
	for _, d := range r.unasked() {
		i := strings.LastIndexByte(d.Path, ' ') + 1
		if group := d.Path[:i]; group == last && group != "" {
			text.WriteString(" | " + d.Path[i:])
		} else {
			text.WriteString("\n- mosaic " + d.Path)
			last = group
		}
	}
	if len(skills) > 0 {
		text.WriteString("\nSkills; read one when its name fits your task:")
	}
	for _, dir := range skills {
		text.WriteString("\n- " + dir + "/SKILL.md")
	}
	return text.String()
}
