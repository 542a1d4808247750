package manual_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/syntax"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/app"
	"github.com/mosaicstack/mosaic/frontends/cli"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/internal/manual"
)

// harmless lists the programs of a block that is run. Any other could change the machine that runs the tests.
var harmless = strings.Fields("mosaic mosaicd git jq curl cat cd echo export kill mkdir rm wait merge") // merge is the tutorial's function

// variable stands for a word whose value only the shell knows.
const variable = "VARIABLE"

func TestTheExamplesInHelpParse(t *testing.T) {
	check := func(examples []string, asks bool) {
		for _, example := range examples {
			err := checkScript(t, manual.Block{Text: example})
			if err != nil && !errors.Is(err, errUnchecked) && (!asks || !strings.Contains(err.Error(), "is missing")) {
				t.Errorf("%s: %v", example, err)
			}
		}
	}
	for _, d := range catalog.All().All() { // on a terminal, some ask for what is missing
		check(d.Examples, slices.ContainsFunc(d.Fields(), func(f capability.Field) bool { return f.Prompt != "" }))
	}
	for _, command := range app.Commands() {
		check(command.Examples, false)
	}
}

// checkScript parses each of our commands in a block.
func checkScript(t *testing.T, b manual.Block) error {
	calls, err := callsOf(b.Text)
	checked := b.Runs()
	for _, words := range calls {
		if looksUp := len(words) == 3 && words[0] == "command" && words[1] == "-v"; b.Runs() && !looksUp && !slices.Contains(harmless, words[0]) {
			err = errors.Join(err, fmt.Errorf("the tests would run %s; put <!-- not run: REASON --> above the block", words[0]))
		}
		for i := range words { // one may be the argument of another, as of `seat run` or ssh
			if check := programs[path.Base(words[i])]; check != nil && (i == 0 || words[i-1] == "--" || words[0] == "ssh") {
				checked, err = true, errors.Join(err, check(t, words[i+1:], true))
			}
		}
	}
	if err == nil && !checked {
		return errUnchecked
	}
	return err
}

// callsOf returns the words of each command in a script.
func callsOf(script string) (calls [][]string, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			words := make([]string, len(call.Args))
			for i, word := range call.Args {
				words[i] = literal(word.Parts)
			}
			calls = append(calls, words)
		}
	}
	return calls, nil
}

func literal(parts []syntax.WordPart) (word string) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			word += p.Value
		case *syntax.SglQuoted:
			word += p.Value
		case *syntax.DblQuoted:
			word += literal(p.Parts)
		default:
			word += variable
		}
	}
	return word
}

// programs check a command line without acting on it. One that is not whole may lack what is required.
var programs = map[string]func(t *testing.T, args []string, whole bool) error{"mosaic": checkMosaic, "mosaicd": checkMosaicd, "make": checkMake}

func checkMosaic(t *testing.T, args []string, whole bool) error {
	args = slices.Clone(args)
	placeholder := regexp.MustCompile(`^[A-Z]+$|^<.*>$`)
	for i, word := range args {
		if placeholder.MatchString(word) {
			args[i] = "1"
		}
	}
	var said strings.Builder
	env := cli.Env{Args: args, Stdin: strings.NewReader("text"), Stdout: io.Discard, Stderr: &said, Getenv: func(string) string { return "" }, Catalog: catalog.All()}
	env.Invoker = capability.InvokerFunc(func(_ context.Context, req envelope.Request, _ envelope.Input) envelope.Raw {
		return envelope.Refuse(req, envelope.Unavailable.New("manual.parsed", "it parses"))
	})
	for _, command := range app.Commands() {
		setup := command.Setup
		command.Setup = func(flags *pflag.FlagSet) func(context.Context, cli.Env, []string) error {
			setup(flags)
			return func(context.Context, cli.Env, []string) error { return nil }
		}
		env.Commands = append(env.Commands, command)
	}
	if slices.Contains(args, "json") { // its envelope then holds the complaint
		env.Stdout = &said
	}
	excuses := `input\.unreadable|the file for` // the reader's own files are not here
	if !whole {
		excuses += `|is missing|needs a value|needs a command`
	}
	if cli.Run(t.Context(), env) != envelope.Invalid.ExitCode() || regexp.MustCompile(excuses).MatchString(said.String()) {
		return nil
	}
	return fmt.Errorf("mosaic %s: %s", strings.Join(args, " "), said.String())
}

// mosaicdHelp has mosaicd parse args and then print its help. The first --help may be taken for a flag's value.
func mosaicdHelp(t *testing.T, args ...string) (help string, ok bool) {
	out, err := os.Create(path.Join(t.TempDir(), "help"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	defer func(args []string, stdout, stderr *os.File) { os.Args, os.Stdout, os.Stderr = args, stdout, stderr }(os.Args, os.Stdout, os.Stderr)
	os.Args, os.Stdout, os.Stderr = slices.Concat([]string{"mosaicd"}, args, []string{"--help", "--help"}), out, out
	code := daemon.Main(daemon.Config{})
	text, _ := os.ReadFile(out.Name())
	return string(text), code == 0
}

func checkMosaicd(t *testing.T, args []string, _ bool) error {
	if said, ok := mosaicdHelp(t, args...); !ok {
		return fmt.Errorf("mosaicd refuses %q: %s", args, said)
	}
	return nil
}

func checkMake(_ *testing.T, args []string, _ bool) error {
	makefile, err := fs.ReadFile(root, "Makefile")
	for _, target := range args {
		if !strings.Contains(target, "=") && !strings.Contains(string(makefile), "\n"+target+":") {
			err = errors.Join(err, fmt.Errorf("the Makefile has no target %q", target))
		}
	}
	return err
}
