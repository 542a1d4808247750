package cli

import (
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
)

// The flags that no capability declares, as fields.
var (
	formatField = capability.Field{
		Name: "format", Flag: "format", Kind: capability.String, Default: formatTable,
		Choices: []string{formatTable, formatJSON, formatNDJSON}, Help: "Output: a table, one JSON envelope, or one JSON item a line",
	}
	correlationField = capability.Field{Name: "correlationId", Flag: "correlation-id", Kind: capability.String, Help: "Id that ties calls together (default: a new one)"}
	timeoutField     = capability.Field{Name: "timeout", Flag: "timeout", Kind: capability.Duration, Help: "Give up sooner than the command's own deadline"}
	keyField         = capability.Field{Name: "idempotencyKey", Flag: "idempotency-key", Kind: capability.String, Help: "Calls with the same key take effect once (default: a new one)"}
	dryRunField      = capability.Field{Name: capability.DryRun, Flag: "dry-run", Role: capability.Argument, Kind: capability.Bool, Help: "Check the call, and write nothing"}
	waitField        = capability.Field{Name: "wait", Flag: "wait", Kind: capability.Bool, Help: "If a person must approve the call, wait for the answer"}

	callFields  = []capability.Field{formatField, correlationField, timeoutField}
	writeFields = []capability.Field{keyField, dryRunField, waitField}
)

// entry is a field with what was typed for it. It only collects words: pflag would
// quote a bad one in its error.
type entry struct {
	capability.Field
	words []string
}

func (e *entry) Set(word string) error { e.words = append(e.words, word); return nil }
func (e *entry) String() string        { return "" }
func (e *entry) Type() string          { return string(e.Kind) }

func (e *entry) repeats() bool { return e.Kind == capability.Strings || e.Kind == capability.Files }

// label is how a person knows the field: <number> or --repo.
func (e *entry) label() string {
	if e.Positional {
		return "<" + e.Flag + ">"
	}
	return "--" + e.Flag
}

// form is the command line of one capability.
type form struct {
	*capability.Definition
	own, common []*entry
	timeout     time.Duration
}

func newForm(d *capability.Definition) *form {
	f := &form{Definition: d}
	for _, field := range d.Fields() {
		f.own = append(f.own, &entry{Field: field})
	}
	common := callFields
	if d.Mutates() {
		common = slices.Concat(callFields, writeFields)
	}
	for _, field := range common {
		if f.flag(field.Flag) == nil { // a wait has its own --timeout
			f.common = append(f.common, &entry{Field: field})
		}
	}
	return f
}

func (f *form) entries() []*entry { return slices.Concat(f.own, f.common) }

func (f *form) flag(name string) *entry {
	for _, e := range f.entries() {
		if e.Flag == name && !e.Positional {
			return e
		}
	}
	return nil
}

func (f *form) positionals() []*entry {
	return slices.DeleteFunc(slices.Clone(f.own), func(e *entry) bool { return !e.Positional })
}

func newFlagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("mosaic", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Usage, flags.SortFlags = func() {}, false
	return flags
}

// textFlags are how other tools take a text.
var textFlags = []string{"--body", "--body-file", "--message", "--text", "--description", "-b", "-m"}

func parseFlags(flags *pflag.FlagSet, path string, args []string) error {
	err := flags.Parse(args)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		name := "--" + unknown.GetSpecifiedName()
		if unknown.GetSpecifiedShortnames() != "" {
			name = name[1:]
		}
		hint := suggest.Hint(name, names)
		if slices.Contains(textFlags, name) && flags.Lookup("input") != nil {
			hint = "text goes in a file or on standard input, as --input FILE or --input -"
		}
		return usageError("`mosaic %s` has no flag %.40q; %s", path, name, hint)
	}
	if missing, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return usageError("--%s needs a value", missing.GetFlag().Name)
	}
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		return usageError("a flag is malformed; see `mosaic %s --help`", path)
	}
	return err
}

// emptyError refuses an empty value. An unset shell variable must not turn into "no filter" or "the default".
func emptyError(label, field string) error {
	return usageError("%s is empty; give it a value, or leave it out", label).At(field)
}

// RefuseEmpty names each flag that was given an empty value.
func RefuseEmpty(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(f *pflag.Flag) {
		words := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			words = list.GetSlice()
		}
		if len(words) == 0 || slices.Contains(words, "") {
			err = envelope.Join(err, emptyError("--"+f.Name, f.Name))
		}
	})
	return err
}

// parse distributes args over the entries, and applies the common flags to req.
func (f *form) parse(args []string, req *envelope.Request) error {
	flags := newFlagSet()
	for _, e := range f.entries() {
		if e.Positional {
			continue
		}
		if flag := flags.VarPF(e, e.Flag, "", ""); e.Kind == capability.Bool {
			flag.NoOptDefVal = "true"
		}
	}
	if err := parseFlags(flags, f.Path, args); err != nil {
		return err
	}
	problems := []error{f.assign(flags.Args())}
	for _, e := range f.entries() {
		if !e.repeats() && len(slices.Compact(e.words)) > 1 {
			problems = append(problems, usageError("%s is given more than once; keep one", e.label()).At(e.Name))
		}
	}
	for _, e := range f.common {
		if len(e.words) > 0 {
			problems = append(problems, f.apply(e, req))
		}
	}
	if wait := f.flag(waitField.Flag); wait != nil && len(wait.words) > 0 { // a command's own --wait counts too
		value, err := wait.Parse(wait.words[0])
		req.AwaitApproval = err == nil && value != false
	}
	return envelope.Join(problems...)
}

func (f *form) assign(args []string) error {
	for _, e := range f.positionals() {
		n := min(1, len(args))
		if e.repeats() {
			n = len(args)
		}
		e.words, args = args[:n], args[n:]
	}
	switch {
	case len(args) == 0:
		return nil
	case f.flag("input") != nil: // the extra words may be a body, so they are not repeated
		return usageError("too many arguments; text goes in a file or on standard input: %s", f.usage())
	}
	return usageError("too many arguments; the usage is: %s", f.usage())
}

func (f *form) apply(e *entry, req *envelope.Request) (err error) {
	switch word := e.words[0]; {
	case word == "":
		return emptyError(e.label(), e.Name)
	case e.Name == formatField.Name && !slices.Contains(e.Choices, strings.ToLower(word)):
		return e.Invalid("must be one of: " + strings.Join(e.Choices, ", "))
	case e.Name == correlationField.Name:
		req.CorrelationID = word
	case e.Name == keyField.Name:
		req.IdempotencyKey = word
	case e.Name == dryRunField.Name:
		req.Arguments[e.Name], err = e.Parse(word)
	case e.Name == waitField.Name:
		_, err = e.Parse(word)
	case e.Name == timeoutField.Name:
		if f.timeout, err = time.ParseDuration(word); err != nil || f.timeout <= 0 {
			return e.Invalid("must be a length of time with its unit, such as 10s")
		}
	}
	return err
}
