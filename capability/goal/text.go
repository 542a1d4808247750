package goal

import (
	"fmt"
	"strings"
)

const duties = `Keep working until the goal is met. End each run with a call of mosaic_goal_report, as the only tool call of its turn:
- continue: work remains. Give the next step.
- achieved: every part of the goal is met. Give evidence that you saw yourself.
- blocked: you cannot go on without the user. Say what you need.
Never put a credential or raw sensitive output in a report.`

const verification = "This is the verification pass. Check the goal against the present state again, without trusting your last report. " +
	"Report achieved only if it still holds, and otherwise continue."

// contract is written afresh for each request, so no summary of it is ever relied on.
func (s State) contract() string {
	text := "[mosaic goal contract]\n" + s.facts() + "\n\n" + duties
	if s.Phase == Verifying {
		text += "\n\n" + verification
	}
	return text
}

func (s State) continuation() string {
	if s.Phase == Verifying {
		return "Verify that the goal is achieved, then report."
	}
	return "Work toward the goal, then report."
}

func (s State) describe() string {
	switch {
	case s.Phase == "":
		return "This branch has no goal; set one with /goal set <goal>."
	case s.Phase.resumable():
		return s.facts() + "\nGo on with /goal resume."
	}
	return s.facts()
}

func (s State) facts() string {
	lines := []string{"Goal: " + s.Goal, fmt.Sprintf("State: %s, after %d of at most %d turns", s.Phase, s.Turns, s.MaxTurns)}
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, label+": "+text)
		}
	}
	add("Note", s.Reason)
	add("Last report ("+s.Last.Status+")", s.Last.Summary)
	add("Evidence", strings.Join(s.Last.Evidence, "; "))
	add("Next step", s.Last.NextStep)
	return strings.Join(lines, "\n")
}
