package hook

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

const (
	// maxDepth bounds how many commands may run one another.
	maxDepth = 16
	// maxExpansion bounds the bytes that variables add, which a script could double without end.
	maxExpansion = 4 << 20
)

// script follows a shell script as far as can be done without running it.
type script struct {
	Hook
	dir       string
	variables map[string]string
	// depth and expanded count toward the two bounds.
	depth, expanded int
	// objection is why the script must not run, and err why it cannot be judged.
	objection string
	err       error
}

func (s *script) check(source string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		var zshErr error
		if file, zshErr = syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(source), ""); zshErr != nil {
			s.err = envelope.Invalid.New("hook.syntax", "the command cannot be checked, because it does not parse as shell (%.200s); correct it", err.Error())
			return
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Assign:
			if n.Name != nil && n.Value != nil {
				s.variables[n.Name.Value] = s.text(n.Value)
			}
		case *syntax.Stmt:
			s.statement(n)
		}
		return s.objection == "" && s.err == nil
	})
}

func (s *script) statement(stmt *syntax.Stmt) {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return
	}
	var words []string
	for _, word := range call.Args {
		words = append(words, s.text(word))
	}
	stdin := ""
	for _, r := range stmt.Redirs {
		if r.Hdoc != nil {
			stdin = s.parts(r.Hdoc.Parts, "$`\\")
		} else if r.Op == syntax.WordHdoc {
			stdin = s.text(r.Word)
		}
	}
	s.run(words, stdin)
}

// run judges one command, and what it would run in turn.
func (s *script) run(words []string, stdin string) {
	if len(words) == 0 || s.objection != "" || s.err != nil {
		return
	}
	s.depth++
	defer func() { s.depth-- }()
	name, args := path.Base(words[0]), words[1:]
	valued, wraps := wrapper(name)
	switch {
	case s.depth > maxDepth:
		s.err = envelope.Invalid.New("hook.syntax", "the command cannot be checked, because it nests more than %d commands; simplify it", maxDepth)
	case name == "tea":
		s.object("tea", args)
	case s.legacy(words[0]):
	case slices.Contains([]string{"curl", "wget", "http", "https", "xh"}, name):
		s.request(name, args)
	case slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh"}, name):
		s.shell(args, stdin)
	case slices.Contains([]string{"source", ".", "python", "python3", "node", "perl"}, name):
		s.interpreted(first(operands(args, nil)))
	case name == "eval":
		s.check(strings.Join(args, " "))
	case name == "cd" || name == "pushd":
		s.dir = s.absolute(cmp.Or(first(operands(args, nil)), s.Resolver.Host.Home))
	case name == "find":
		if i := slices.IndexFunc(args, func(arg string) bool { return arg == "-exec" || arg == "-execdir" }); i >= 0 {
			s.run(args[i+1:], "")
		}
	case name == "command" && slices.Contains([]string{"-v", "-V"}, first(args)): // only looks it up
	case wraps:
		rest := operands(args, valued)
		for len(rest) > 0 && (strings.Contains(rest[0], "=") || strings.Trim(rest[0], "0123456789.smhd") == "" && name == "timeout") {
			rest = rest[1:]
		}
		s.run(rest, stdin)
	}
}

func (s *script) shell(args []string, stdin string) {
	rest := operands(args, []string{"-o", "-O", "-euo", "-eo", "-euxo"})
	has := func(letter string) bool {
		return slices.ContainsFunc(args[:len(args)-len(rest)], func(flag string) bool {
			return strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "--") && strings.Contains(flag, letter)
		})
	}
	switch {
	case has("n"): // only checks the syntax
	case has("c"):
		s.check(first(rest))
	case len(rest) > 0 && !has("s"):
		s.interpreted(rest[0])
	default:
		s.check(stdin)
	}
}

// wrapper reports whether a program runs its operands as a command, and which of its flags take a value.
func wrapper(name string) (valued []string, ok bool) {
	flags, ok := map[string]string{
		"env": "-u --unset -C --chdir", "sudo": "-u --user -g --group -h -p -C -D -R -T -U", "doas": "-u -C",
		"timeout": "-s --signal -k --kill-after", "nice": "-n --adjustment", "stdbuf": "-i -o -e", "time": "-f -o",
		"xargs": "-a -d -E -I -L -n -P -s", "watch": "-n --interval", "exec": "-a", "command": "", "builtin": "", "nohup": "", "setsid": "",
	}[name]
	return strings.Fields(flags), ok
}

// operands returns what follows the leading flags.
func operands(args, valued []string) []string {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if slices.Contains(valued, args[0]) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

func first(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}
