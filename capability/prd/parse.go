package prd

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// versionMark starts a document's first line, which may be left out. The version is 1.
const versionMark = "<!-- mosaic prd "

// longestKey bounds what is compared with the keys of a requirement, in bytes.
const longestKey = 24

// Parse reads a document. Only one that cannot be read at all is an error; see [Document.Problems].
func Parse(data []byte) (Document, error) {
	text, err := textfile.Decode(data)
	switch version, marked := strings.CutPrefix(string(text), versionMark); {
	case err != nil:
		return Document{}, envelope.Invalid.New("prd.unreadable", "the document: %w", err)
	case len(text) > capability.MaxText:
		return Document{}, envelope.Invalid.New("input.too_large", "the document is larger than the limit of 1 MiB; split it")
	case marked && !strings.HasPrefix(version, "1 "):
		return Document{}, envelope.Invalid.New("prd.version", "the document's version is not 1; a later one needs a newer mosaic")
	}
	var p parser
	for l := range lines(string(text), func(number int) { p.stray(number, "this fence or comment is never closed, and hides all that follows") }) {
		p.read(l)
	}
	p.close()
	return p.Document, nil
}

type parser struct {
	Document
	// requirement is the one being read, if any. text collects its lines, or else the section's.
	requirement *Requirement
	text        []string
}

func (p *parser) stray(line int, format string, args ...any) {
	p.strays = append(p.strays, Problem{line, fmt.Sprintf(format, args...)})
}

func (p *parser) read(l line) {
	if !l.literal && isPlaceholder(l.text) {
		p.Placeholders = append(p.Placeholders, l.number)
	}
	switch level, words := l.heading(); {
	case level == 1 && p.Title == "":
		p.Title = words
	case level == 1 || level == 2:
		p.close()
		p.Sections = append(p.Sections, Section{Heading: strings.TrimLeft(words, "0123456789. "), Line: l.number})
	case level == 3 && p.within("Requirements"):
		p.close()
		p.open(l.number, words)
	case level == 3 && isID(strings.ToUpper(before(words, ":"))):
		p.stray(l.number, "this looks like a requirement; move it into the section Requirements")
	case p.requirement == nil || l.literal || !p.attribute(l):
		p.text = append(p.text, l.text)
	}
}

func (p *parser) within(heading string) bool {
	return len(p.Sections) > 0 && strings.EqualFold(p.Sections[len(p.Sections)-1].Heading, heading)
}

func (p *parser) open(line int, heading string) {
	id, title, _ := strings.Cut(heading, ":")
	p.requirement = &Requirement{ID: strings.ToUpper(strings.TrimSpace(id)), Title: strings.TrimSpace(title), Line: line}
	if !isID(p.requirement.ID) || brain.CheckTitle(&title) != nil {
		p.stray(line, "a requirement's heading must be an id that ends in a digit, a colon and a short title, as in `### R1: Export as CSV`")
	}
}

// close ends the requirement or the section that is being read.
func (p *parser) close() {
	text := strings.TrimSpace(strings.Join(p.text, "\n"))
	if p.requirement != nil {
		p.requirement.Text = text
		p.Requirements = append(p.Requirements, *p.requirement)
	} else if len(p.Sections) > 0 {
		p.Sections[len(p.Sections)-1].Text = text
	}
	p.requirement, p.text = nil, nil
}

// attribute reads what a line says about the requirement, and reports whether that is all it holds.
func (p *parser) attribute(l line) bool {
	r := p.requirement
	text, listed := l.item()
	if box := strings.ToLower(text[:min(len(text), 4)]); listed && (box == "[ ] " || box == "[x] ") {
		r.Criteria = append(r.Criteria, Criterion{strings.TrimSpace(text[4:]), box == "[x] "})
		return false
	}
	key, value, found := strings.Cut(text, ":")
	value = strings.TrimSpace(strings.TrimLeft(value, "*_")) // the key may be bold
	switch key = strings.ToLower(strings.Trim(key, "*_ ")); {
	case found && key == "depends on":
		r.DependsOn = append(r.DependsOn, dependencies(value)...)
	case found && (key == "check" || key == "checks"):
		r.Checks = append(r.Checks, p.command(l, value))
	case found && key == "command" && r.Command != "":
		p.stray(l.number, "a requirement has at most one command; join the two with &&")
	case found && key == "command":
		r.Command = p.command(l, value)
	default:
		if meant := nearMiss(text); meant != "" {
			p.stray(l.number, "this would be read as mere text; start it with `- %s:`, or reword it", meant)
		}
		return false
	}
	return true
}

// nearMiss returns the key that a line was probably meant to have: it starts with something
// like that key, and the rest is just what that key takes.
func nearMiss(text string) string {
	at := strings.IndexAny(text, ":`")
	if at < 0 { // no colon, so the key ends at the first id
		at = strings.LastIndexFunc(text[:max(0, strings.IndexFunc(text, unicode.IsDigit))], unicode.IsSpace)
	}
	if at < 0 || at > longestKey {
		return ""
	}
	key, value := strings.Trim(text[:at], "*_ "), strings.TrimLeft(text[at:], ":*_ ")
	like := func(keys ...string) bool { return len(key) > 3 && len(suggest.Near(key, keys)) > 0 }
	_, isCommand := code(value)
	switch ids := dependencies(value); {
	case len(ids) > 0 && !slices.ContainsFunc(ids, func(id string) bool { return !isID(id) }) &&
		like("depends on", "depends upon", "dependencies", "dependency", "deps", "requires", "needs", "after", "blocked by"):
		return "Depends on"
	case isCommand && like("checks"):
		return "Check"
	case isCommand && like("commands"):
		return "Command"
	}
	return ""
}

// command refuses prose, which would otherwise be run.
func (p *parser) command(l line, value string) string {
	command, ok := code(value)
	if !ok {
		p.stray(l.number, "the colon must be followed by one shell command in backticks, and nothing else")
		return "false"
	}
	return command
}

func dependencies(list string) (ids []string) {
	for id := range strings.FieldsFuncSeq(strings.ToUpper(list), func(c rune) bool { return c == ',' || c == '`' || unicode.IsSpace(c) }) {
		if id = strings.TrimRight(id, "."); id != "AND" && id != "NONE" && id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

func isID(id string) bool {
	return brain.CheckKey("id", id) == nil && unicode.IsDigit(rune(id[len(id)-1]))
}

// isPlaceholder reports whether a line's text starts with or ends in TODO or TBD. "A TODO list" does not.
func isPlaceholder(text string) bool {
	words := strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) && c != '`' })
	open := func(word string) bool { return word == "TODO" || word == "TBD" }
	return len(words) > 0 && (open(words[len(words)-1]) || open(words[0]) && strings.Contains(text, words[0]+":"))
}

func before(text, separator string) string {
	text, _, _ = strings.Cut(text, separator)
	return text
}
