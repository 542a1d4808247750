package tmux

import (
	"path/filepath"
	"slices"
	"strings"
)

var shells = []string{"sh", "ash", "bash", "rbash", "dash", "zsh", "fish", "ksh", "mksh", "csh", "tcsh", "yash", "nu", "elvish", "xonsh", "pwsh", "busybox"}

func isShell(program string) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(program), "-"), "-") // as in -bash and zsh-5.9
	return slices.Contains(shells, name)
}

// atShell reports whether a shell would read what is typed. tmux also names the shell
// for a program that a script started, so the shell's arguments decide. If they cannot
// be read, it counts as one that takes commands.
func (p pane) atShell() bool {
	return isShell(p.front.name) && takesCommands(foregroundArgs(p.front.member))
}

// takesCommands reports whether a shell with these arguments reads commands from its terminal.
func takesCommands(argv []string) bool {
	for i := 1; i < len(argv); i++ {
		switch arg := argv[i]; {
		case arg == "--interactive":
			return true
		case slices.Contains([]string{"--rcfile", "--init-file", "--init-command", "-C"}, arg):
			i++
		case strings.HasPrefix(arg, "--"), isShell(arg): // as in busybox sh
		case !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+"):
			return false // a script
		case strings.Contains(arg, "c"):
			return false
		case strings.ContainsAny(arg, "is"):
			return true
		case strings.ContainsAny(arg, "oO"):
			i++
		}
	}
	return true
}
