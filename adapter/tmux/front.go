package tmux

import "path/filepath"

// launcher is what tmux calls a pane that runs a seat's sandbox.
const launcher = "mosaic"

// program is what is in the foreground of a terminal. It has no name if that is unknown.
type program struct {
	name, tty string
	// member is a process that the terminal controls.
	member int
}

// parsePane reads a pane's fields, and finds what would read its input. The launcher of
// a sandbox only copies that to a second terminal, so there it is that one's program.
func (s Server) parsePane(line string) (pane, bool) {
	p, ok := parsePane(line)
	if !ok || p.dead > 0 {
		return p, ok
	}
	if s.Path == "" {
		p.front = program{p.command, p.tty, p.pid}
	}
	if s.Path != "" || p.command == launcher {
		if tty, member, lent := lentTerminal(p.pid); lent {
			p.front = program{tty: tty, member: member}
			if args := foregroundArgs(member); len(args) > 0 && args[0] != "" {
				p.front.name = filepath.Base(args[0])
			}
		}
	}
	return p, true
}
