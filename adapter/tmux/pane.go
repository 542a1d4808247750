package tmux

import (
	"fmt"
	"strconv"
	"strings"
)

// paneFormat prints the fields of a pane. Tabs part the names: tmux escapes one in a session's
// name, but from 3.7a allows a colon. After 3.7 a pane whose program has ended has no pid.
const paneFormat = "#{pane_id} #{?pane_pid,#{pane_pid},0} #{pane_dead} #{pane_in_mode} #{pane_input_off} #{cursor_x} #{cursor_y} #{?#{@mosaic-agent},1,0}" +
	"\t#{pane_tty}\t#{session_name}\t#{pane_current_command}"

// pane is the state of one pane.
type pane struct {
	id, pid               int
	dead, modes, inputOff int
	x, y                  int
	// marked is 1 if the option @mosaic-agent says that this is its session's agent.
	marked                int
	tty, session, command string
	// front is what would read the pane's input. Only [Server.parsePane] fills it in.
	front program
}

func parsePane(line string) (p pane, ok bool) {
	parts := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 4)
	if len(parts) < 4 {
		return pane{}, false
	}
	p.tty, p.session, p.command = parts[1], parts[2], parts[3]
	_, err := fmt.Sscanf(parts[0], "%%%d %d %d %d %d %d %d %d", &p.id, &p.pid, &p.dead, &p.modes, &p.inputOff, &p.x, &p.y, &p.marked)
	if p.pid == 0 { // tmux calls it dead only once it has the exit status
		p.dead = 1
	}
	return p, err == nil
}

func (p pane) target() string { return "%" + strconv.Itoa(p.id) }

// obstacle says why nothing may be typed into p, whatever its screen shows, or "".
func (p pane) obstacle() string {
	switch {
	case p.dead > 0:
		return "its program has ended"
	case p.modes > 0:
		return "it is in copy mode"
	case p.inputOff > 0:
		return "its input is disabled"
	case p.front.name == "":
		return "the program that would read the text is not known"
	case p.atShell():
		return "it is at a shell"
	}
	return ""
}

// unchanged is a tmux condition: the pane takes input, with the same program and cursor.
func (p pane) unchanged() string {
	const format = "#{pane_dead}#{pane_in_mode}#{pane_input_off} #{pane_pid} #{cursor_x} #{cursor_y} #{pane_current_command}"
	command := strings.NewReplacer("#", "##", ",", "#,", "}", "#}").Replace(p.command)
	return fmt.Sprintf("#{==:%s,000 %d %d %d %s}", format, p.pid, p.x, p.y, command)
}
