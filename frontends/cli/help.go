package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// helpPage is help before it is laid out, for a terminal or for the reference.
type helpPage struct {
	intro    []string
	sections []section
}

// section holds one of: lines shown as they are, pairs of term and meaning, or prose.
type section struct {
	title string
	lines []string
	pairs [][2]string
	prose string
}

func (s section) empty() bool { return len(s.lines)+len(s.pairs)+len(s.prose) == 0 }

func (p helpPage) render(s screen) string {
	limit := min(cmp.Or(s.width, 100), 100)
	var b strings.Builder
	for _, paragraph := range p.intro {
		if paragraph != "" {
			b.WriteString(strings.Join(wrap(paragraph, limit), "\n") + "\n\n")
		}
	}
	for _, section := range slices.DeleteFunc(p.sections, section.empty) {
		lines, termWidth := section.lines, 0
		for _, pair := range section.pairs {
			termWidth = max(termWidth, len(pair[0]))
		}
		for _, pair := range section.pairs {
			for _, line := range wrap(pair[1], max(limit-termWidth-4, 20)) {
				lines, pair[0] = append(lines, strings.TrimRight(fmt.Sprintf("%-*s  %s", termWidth, pair[0], line), " ")), ""
			}
		}
		if section.prose != "" {
			lines = wrap(section.prose, limit-2)
		}
		b.WriteString(s.paint(bold, section.title+":") + "\n  " + strings.Join(lines, "\n  ") + "\n\n")
	}
	return strings.TrimSuffix(b.String(), "\n")
}

var meanings = map[envelope.Status]string{
	envelope.Succeeded:   "done and confirmed",
	envelope.Invalid:     "bad input or configuration; nothing was written",
	envelope.Denied:      "policy refused; nothing was sent",
	envelope.Failed:      "confirmed not to have done what was asked",
	envelope.Uncertain:   "a write may have landed; never send it under a new key",
	envelope.Unavailable: "a broker, credential or provider is missing; nothing was written",
}

func exitCodes() section {
	s := section{title: "Exit codes"}
	for _, status := range envelope.Statuses() {
		s.pairs = append(s.pairs, [2]string{fmt.Sprintf("%d %s", status.ExitCode(), status), meanings[status]})
	}
	return s
}

func afterUncertain(idempotency capability.Idempotency) section {
	prose := "Do not send the write again under a new key. Run `mosaic operation reconcile <key>`, or the same command " +
		"once more: both only read back. If you have made sure that it did not land, `mosaic operation abandon <key>` lets you send it anew."
	if idempotency == capability.ProviderNative {
		prose = "Run the same command again, with the same key if you gave one: this write is safe to repeat."
	}
	return section{title: "After uncertain", prose: prose}
}

func groupHelp(t tree, path string) helpPage {
	command := strings.TrimSpace("mosaic " + path)
	list := section{title: "Commands"}
	for _, child := range t.children(path) {
		list.pairs = append(list.pairs, [2]string{child.name(), child.summary})
	}
	page := helpPage{
		intro:    []string{t.env.Catalog.Group(path)},
		sections: []section{{title: "Usage", lines: []string{command + " <command> [flags]"}}, list},
	}
	if path == "" {
		page.intro = []string{"mosaic lets agents work on real repositories safely. Each call is checked by policy, performed at most once, and answered with an honest verdict."}
		page.sections = append(page.sections,
			section{title: "Examples", lines: []string{"mosaic init", "mosaic git issue list --repo acme/widgets", "mosaic git issue comment 42 --input note.md --format json"}},
			exitCodes(), afterUncertain(capability.UncertainNoRetry))
	}
	page.sections = append(page.sections, section{title: "More", lines: []string{command + " <command> --help"}})
	return page
}

func (f *form) usage() string {
	words := []string{"mosaic", f.Path}
	for _, e := range f.positionals() {
		if e.Required {
			words = append(words, e.term())
		} else {
			words = append(words, "["+e.term()+"]")
		}
	}
	for _, e := range f.own {
		if e.Required && !e.Positional && !e.Inferred && e.Default == "" {
			words = append(words, e.term())
		}
	}
	return strings.Join(append(words, "[flags]"), " ")
}

// term is a field as it is typed, such as "--limit <n>".
func (e *entry) term() string {
	placeholder := map[capability.Kind]string{
		capability.Int: "n", capability.Duration: "duration", capability.Time: "time", capability.Files: "path",
		capability.Text: "path|-", capability.Secret: "path|-", capability.Document: "path|-",
	}[e.Kind]
	if e.Flag == "read-only" { // its last word names no value
		placeholder = "path"
	}
	switch {
	case e.Positional && e.repeats():
		return e.label() + "..."
	case e.Positional, e.Kind == capability.Bool:
		return e.label()
	}
	return e.label() + " <" + cmp.Or(placeholder, e.Flag[strings.LastIndexByte(e.Flag, '-')+1:]) + ">"
}

func (e *entry) meaning() string {
	var notes []string
	if len(e.Choices) > 0 {
		notes = append(notes, strings.Join(e.Choices, ", "))
	}
	if e.repeats() && !e.Positional {
		notes = append(notes, "repeatable")
	}
	if e.Default != "" {
		notes = append(notes, "default: "+e.Default)
	}
	if len(notes) == 0 {
		return e.Help
	}
	return e.Help + " (" + strings.Join(notes, "; ") + ")"
}

func describeEntries(title string, entries []*entry, positional bool) section {
	s := section{title: title}
	for _, e := range entries {
		if e.Positional == positional {
			s.pairs = append(s.pairs, [2]string{e.term(), e.meaning()})
		}
	}
	return s
}

// facts says what a capability is, for policy and for callers.
func facts(d *capability.Definition) string {
	words := []string{"`" + d.ID + "`", string(d.Effect)}
	for _, word := range []string{
		map[capability.Place]string{capability.OnSeat: "runs in your own process", capability.BrokerOnly: "only through mosaicd", capability.InStore: "needs mosaicd"}[d.Place],
		map[policy.Access]string{policy.Anyone: "needs no grant", policy.Operators: "operators only", policy.Named: "a grant must name it in full"}[d.Access],
	} {
		if word != "" {
			words = append(words, word)
		}
	}
	if len(d.Scopes) > 0 {
		words = append(words, "token scopes: "+strings.Join(d.Scopes, ", "))
	}
	if d.Deprecated != "" {
		words = append(words, "deprecated: "+d.Deprecated)
	}
	return strings.Join(words, "; ")
}

// ownHelp is the part of a capability's help that no other shares.
func ownHelp(f *form) helpPage {
	return helpPage{intro: []string{f.Summary + ".", f.Description}, sections: []section{
		{title: "Usage", lines: []string{f.usage()}},
		describeEntries("Arguments", f.own, true),
		describeEntries("Flags", f.own, false),
		{title: "Examples", lines: f.Examples},
		{title: "Capability", prose: facts(f.Definition)},
	}}
}

func capabilityHelp(f *form) helpPage {
	page := ownHelp(f)
	page.sections = append(slices.Insert(page.sections, 3, describeEntries("Common flags", f.common, false)), exitCodes())
	if f.Mutates() {
		page.sections = append(page.sections, afterUncertain(f.Idempotency))
	}
	return page
}

func commandHelp(command *Command, flags *pflag.FlagSet) helpPage {
	options := section{title: "Flags"}
	flags.VisitAll(func(f *pflag.Flag) {
		placeholder, usage := pflag.UnquoteUsage(f)
		options.pairs = append(options.pairs, [2]string{strings.TrimSuffix("--"+f.Name+" <"+placeholder+">", " <>"), usage})
	})
	usage := "mosaic " + command.Path
	if flags.HasFlags() {
		usage += " [flags]"
	}
	return helpPage{intro: []string{command.Summary + ".", command.Description}, sections: []section{
		{title: "Usage", lines: []string{strings.TrimSpace(usage + " " + command.Args)}}, options, {title: "Examples", lines: command.Examples},
	}}
}
