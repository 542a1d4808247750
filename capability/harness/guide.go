package harness

import (
	"fmt"
	"path"
	"strings"

	"github.com/mosaicstack/mosaic/capability/persona"
	"github.com/mosaicstack/mosaic/policy"
)

// guideStart does not spell out the legacy tree, or a census would count each saved transcript as a caller.
const guideStart = `# mosaic
Reach the forge, CI and other agents only through mosaic: its MCP tools, or the mosaic command. Never use tea, curl to the forge, or the legacy scripts.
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

// documents returns those of the user's SOUL, USER and TOOLS documents that exist.
func (l *launcher) documents() (files []string) {
	for _, name := range persona.Names() {
		file := path.Join(l.Host.ConfigDir(), name.File())
		if _, found, _ := l.Host.ReadFile(file); found { // whoever reads it reports a problem
			files = append(files, file)
		}
	}
	return files
}

// prompt plans a file with the guide, the user's documents and more. It is a file, since
// every user of a machine can read a process's arguments.
func (l *launcher) prompt(skills []string, more ...string) string {
	parts := []string{l.rules.guide(l.Actor, skills)}
	for _, file := range l.documents() {
		parts = append(parts, l.read(file))
	}
	return l.cached("guide.md", []byte(paragraphs(append(parts, more...)...)))
}

// namedDocuments is for a harness that takes instructions only as an argument.
func (l *launcher) namedDocuments() string {
	files := l.documents()
	if len(files) == 0 {
		return ""
	}
	return "Before anything else, read these, which say who you are, whom you work for and what this machine has:\n- " + strings.Join(files, "\n- ")
}

func paragraphs(parts ...string) (text string) {
	for _, part := range parts {
		text = strings.TrimSpace(text + "\n\n" + strings.TrimSpace(part))
	}
	return text
}
