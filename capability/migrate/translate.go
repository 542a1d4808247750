package migrate

import (
	"maps"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Command is an old call as mosaic's own.
type Command struct {
	// Args follows the program's name.
	Args []string
	// Text, unless it is nil, is a body that came as an argument. It goes to standard input.
	Text *string
}

// Select returns the mapping that a call's first arguments choose. If there is none, it
// returns the first one and false. mappings must not be empty.
func Select(mappings []Mapping, args []string) (best Mapping, ok bool) {
	best = mappings[0]
	for _, m := range mappings {
		if len(m.When) <= len(args) && slices.Equal(m.When, args[:len(m.When)]) && (!ok || len(m.When) > len(best.When)) {
			best, ok = m, true
		}
	}
	return best, ok
}

// Translate turns the old arguments into a command. It refuses any that the mapping
// does not name, and no value can become a flag.
func (m Mapping) Translate(catalog capability.Catalog, args []string) (Command, error) {
	if err := m.check(catalog); err != nil {
		return Command{}, envelope.Invalid.New("migration.invalid", "the mapping of %s: %w", m.Script, err)
	}
	t := translation{Mapping: m, Definition: catalog.Lookup(m.Capability), values: map[string][]string{}}
	if _, ok := Select([]Mapping{m}, args); !ok {
		return Command{}, t.unmapped("this subcommand")
	}
	if err := t.read(args[len(m.When):]); err != nil {
		return Command{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(m.Defaults)) {
		if s := t.slot(name); t.values[s.Name] == nil {
			s.named = s.named || m.Defaults[name] == "-"
			t.fill(s, m.Defaults[name])
		}
	}
	return t.command()
}

type translation struct {
	Mapping
	*capability.Definition
	values map[string][]string
	texts  []string
}

func (t *translation) slot(text string) slot {
	s, _ := parseSlot(t.Definition, text) // check has passed
	return s
}

func (t *translation) read(args []string) (err error) {
	positional, flagsEnded := t.Positional, false
	for len(args) > 0 && err == nil {
		switch arg := args[0]; {
		case arg == "--" && !flagsEnded:
			args, flagsEnded = args[1:], true
		case len(arg) > 1 && arg[0] == '-' && !flagsEnded:
			args, err = t.readFlag(args)
		case len(positional) == 0:
			err = t.unmapped("so many arguments")
		default:
			t.fill(t.slot(positional[0]), arg)
			args, positional = args[1:], positional[1:]
		}
	}
	return err
}

func (t *translation) readFlag(args []string) (rest []string, err error) {
	flag, value, joined := strings.Cut(args[0], "=")
	target, known := t.Flags[flag]
	if !known { // it is not named, since it may be a body
		return nil, t.unmapped("one of these flags (it knows " + strings.Join(slices.Sorted(maps.Keys(t.Flags)), " ") + ")")
	}
	switch s := t.slot(target); {
	case joined && s.fixed:
		return nil, t.unmapped("a value for " + flag)
	case joined || s.fixed:
		t.fill(s, value)
	case s.Kind == capability.Bool:
		t.fill(s, "true")
	case len(args) == 1:
		return nil, envelope.Invalid.New("usage.invalid", "%s needs a value", flag)
	default:
		t.fill(s, args[1])
		return args[2:], nil
	}
	return args[1:], nil
}

func (t *translation) fill(s slot, value string) {
	if s.fixed {
		value = s.constant
	}
	if s.Role == capability.Input && s.Kind != capability.Files && !s.named {
		t.texts, value = append(t.texts, value), "-"
	}
	t.values[s.Name] = append(t.values[s.Name], value)
}

func (t *translation) command() (c Command, err error) {
	if len(t.texts) > 1 {
		return c, t.unmapped("more than one text")
	} else if len(t.texts) == 1 {
		c.Text = &t.texts[0]
	}
	c.Args = strings.Fields(t.Path)
	var positional []string
	for _, f := range append(slices.Clone(t.Fields()), t.slot("format").Field) {
		values := t.values[f.Name]
		switch {
		case f.Positional && (f.Required && len(values) == 0 || f.Kind != capability.Strings && len(values) > 1):
			return c, envelope.Invalid.New("usage.invalid", "%s needs exactly one %s", t.Script, f.Name)
		case f.Positional:
			positional = append(positional, values...)
			continue
		}
		for _, value := range values {
			c.Args = append(c.Args, "--"+f.Flag+"="+value)
		}
	}
	if len(positional) > 0 {
		c.Args = append(append(c.Args, "--"), positional...)
	}
	return c, nil
}

func (t *translation) unmapped(what string) error {
	return envelope.Invalid.New("shim.unmapped", "the mapping of %s does not cover %s; use `mosaic %s` itself", t.Script, what, t.Path)
}
