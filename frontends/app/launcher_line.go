package app

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/syntax"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/harness"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/capability/shellword"
)

func (l *launch) declare(flags *pflag.FlagSet) {
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.BoolVar(&l.print, "print", false, "Show what would run, and change nothing; the harness's own --print goes after --")
	flags.StringVar(&l.format, "format", "table", "With json, --print and errors give one `envelope`")
	flags.StringVar(&l.seat, "seat", "", "In broker mode, the `name` of the seat to run in")
	flags.StringVar(&l.options.Workspace, "workspace", "", "The seat's one writable `folder` (default: this one)")
	flags.StringArrayVar(&l.options.ReadOnly, "read-only", nil, "Another `path` to show the seat read-only")
	flags.StringArrayVar(&l.options.Env, "env", nil, "A `variable` for the seat, as NAME=value; no secret belongs here")
	flags.IntVar(&l.options.Size, "size", seat.DefaultSize, "`MiB` that the seat's home and /tmp may each hold")
}

// passedOn returns args without the launcher's own flags. A leading -- only ends those;
// after other arguments it is the harness's too.
func passedOn(own *pflag.FlagSet, args []string) (rest []string) {
	for i := 0; i < len(args); i++ {
		if args[i] == "--" && len(rest) == 0 {
			return args[i+1:]
		} else if args[i] == "--" {
			return append(rest, args[i:]...)
		}
		name, long := strings.CutPrefix(args[i], "--")
		name, _, joined := strings.Cut(name, "=")
		if flag := own.Lookup(name); !long || flag == nil {
			rest = append(rest, args[i])
		} else if !joined && flag.NoOptDefVal == "" {
			i++
		}
	}
	return rest
}

// show prints a launch as a shell command, below a comment for each file that it would write.
func (l *launch) show(program string, plan harness.Launch) (err error) {
	if l.format != "table" {
		res := envelope.Answer(envelope.NewRequest(""))
		res.Data, _ = json.Marshal(struct { // plain data always marshals
			Program string `json:"program"`
			harness.Launch
		}{program, plan}, capability.OutputOptions)
		return writeJSONLine(l.env.Stdout, res)
	}
	var text strings.Builder
	for _, f := range plan.Files {
		if f.State != harness.Current {
			fmt.Fprintf(&text, "# writes %s\n", strconv.Quote(f.Path))
		}
	}
	words := slices.Concat(plan.Env, []string{program}, plan.Args)
	if len(plan.Env) > 0 {
		text.WriteString("env ")
	}
	for i, word := range words {
		if i > 0 && strings.HasPrefix(word, "-") {
			text.WriteString(" \\\n  ")
		} else if i > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(shellWord(word))
	}
	_, err = fmt.Fprintln(l.env.Stdout, text.String())
	return err
}

// shellWord keeps a text's lines as they are, for reading, but escapes what a terminal would act on.
func shellWord(word string) string {
	if strings.Contains(word, "\n") && !strings.ContainsFunc(word, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		return shellword.Quote(word)
	}
	quoted, _ := syntax.Quote(word, syntax.LangBash) // fails only for a NUL, which no argument holds
	return quoted
}

func (l *launch) warn(warnings []envelope.Diagnostic) {
	for _, warning := range warnings {
		fmt.Fprintf(l.env.Stderr, "note: %q\n", warning.Message)
	}
}
