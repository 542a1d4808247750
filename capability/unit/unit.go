// Package unit is what mosaic knows of systemd: the port to its manager, and how a
// command is written in a unit file.
package unit

import (
	"context"
	"strings"
)

// Verb is something that the manager does to a unit.
type Verb string

// The verbs. Enable also starts the unit, and Disable also stops it.
const (
	Enable   Verb = "enable --now"
	Disable  Verb = "disable --now"
	Reenable Verb = "reenable"
	Restart  Verb = "restart"
	Start    Verb = "start"
)

// State is what the manager says of a unit.
type State struct {
	Loaded  bool `json:"loaded"`
	Enabled bool `json:"enabled"`
	Active  bool `json:"active"`
	// TriggeredBy names the timers, paths and sockets that start it.
	TriggeredBy []string `json:"triggeredBy"`
}

// Manager is one systemd: the user's or the system's.
type Manager interface {
	// Verify checks unit files, and changes nothing.
	Verify(ctx context.Context, paths ...string) error
	// Reload makes the manager read the unit files again.
	Reload(ctx context.Context) error
	State(ctx context.Context, name string) (State, error)
	Do(ctx context.Context, verb Verb, name string) error
}

// Literal escapes text so that systemd expands nothing in it, as a word of a command.
func Literal(text string) string { return strings.NewReplacer("%", "%%", "$", "$$").Replace(text) }

// Command writes a program's absolute path, as it is, with its arguments, as Join does.
func Command(program string, args ...string) string {
	return Join(append([]string{strings.ReplaceAll(program, "%", "%%")}, args...)...)
}

// Join writes words as the value of a setting. Specifiers and variables stay live: see Literal.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.ContainsAny(word, " \t\r\n\"'\\;") {
			quoted[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(word) + `"`
		}
	}
	return strings.Join(quoted, " ")
}

// Split reads the words of a command. It gives up on an escape, an open quote or a
// second command, rather than guess what systemd makes of it.
func Split(command string) (words []string, ok bool) {
	var word strings.Builder
	var quote byte
	started := false
	for _, c := range []byte(command + " ") {
		switch {
		case c == '\\' || c == ';' && quote == 0:
			return nil, false
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, started = c, true
		case quote != 0 || c != ' ' && c != '\t':
			word.WriteByte(c)
			started = true
		case started:
			words, started = append(words, word.String()), false
			word.Reset()
		}
	}
	return words, quote == 0
}
