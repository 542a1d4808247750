package goal

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// The turn bound, unless the user gives another, and the highest that they may give.
const (
	defaultTurns = 40
	mostTurns    = 500
)

const help = `/goal set [--max-turns N] <goal>   Work until the goal is achieved, for at most N turns (40)
/goal status                       Show this branch's goal
/goal pause                        Start no further run
/goal resume                       Go on; after the turn bound, with as many turns again
/goal cancel                       Drop the goal
The agent must report the goal achieved twice in a row, the second time after checking. That is its word, not a proof.`

func firstWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

func (s *step) command() {
	verb, rest := firstWord(s.event.Text)
	phase := s.state.Phase
	switch verb = strings.ToLower(verb); {
	case verb == "help":
		s.Notice = help
	case s.Memory.Tainted:
		s.Warning = tainted
	case verb == "set":
		s.set(rest)
	case rest != "" || verb != "" && verb != "status" && verb != "pause" && verb != "resume" && verb != "cancel":
		s.Warning = "That is no goal command.\n" + help
	case verb == "pause" && phase.running():
		s.stop(Paused, "you paused it")
	case verb == "resume" && phase.open():
		s.resume()
	case verb == "cancel" && phase.open():
		s.stop(Cancelled, "you cancelled it")
	case verb == "" || verb == "status":
		s.Notice = s.state.describe()
	default:
		s.Warning = fmt.Sprintf("There is nothing to %s. %s", verb, s.state.describe())
	}
}

func (s *step) set(text string) {
	turns, text := cutTurns(text)
	switch {
	case s.state.Phase.open():
		s.Warning = "This branch has a goal already; drop it with /goal cancel first."
	case turns < 1 || turns > mostTurns:
		s.Warning = fmt.Sprintf("--max-turns must be a number from 1 to %d.", mostTurns)
	case tooLong(text):
		s.Warning = fmt.Sprintf("A goal has at most %d characters; put the detail in a file, and name that.", maxText)
	case s.clean(text) == "":
		s.Warning = "Say what the goal is: /goal set <goal>"
	default:
		s.start(State{SchemaVersion: SchemaVersion, Goal: s.clean(text), Phase: Active, MaxTurns: turns})
	}
}

// cutTurns takes a leading --max-turns off text. A bad number is 0.
func cutTurns(text string) (turns int, rest string) {
	word, rest := firstWord(text)
	flag, value, joined := strings.Cut(word, "=")
	if flag != "--max-turns" {
		return defaultTurns, text
	}
	if !joined {
		value, rest = firstWord(rest)
	}
	turns, _ = strconv.Atoi(value)
	return turns, rest
}

func (s *step) resume() {
	state := *s.state
	if state.Phase.running() && !s.event.Idle {
		s.Notice = state.describe()
		return
	}
	if state.Phase.resumable() {
		state.Phase, state.Reason, state.Repeats = Active, "", 0
	}
	if state.Turns >= state.MaxTurns {
		state.Turns = 0
	}
	s.start(state)
}

func (s *step) start(state State) {
	s.Memory = Memory{State: state}
	s.Notice = state.describe()
	s.idle()
}
