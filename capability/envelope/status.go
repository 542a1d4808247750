package envelope

// Status is the verdict on a call. The set is closed.
type Status string

// The six verdicts.
const (
	// Succeeded means that the effect or answer was confirmed.
	Succeeded Status = "succeeded"
	// Invalid means that the input or configuration is wrong. Nothing was sent.
	Invalid Status = "invalid"
	// Denied means that policy refused the call. Nothing was sent.
	Denied Status = "denied"
	// Failed means that the call ran and is confirmed not to have done what was asked.
	Failed Status = "failed"
	// Uncertain means that a write may have landed. It must not be sent again.
	Uncertain Status = "uncertain"
	// Unavailable means that something the call needs is missing or down. Nothing changed.
	Unavailable Status = "unavailable"
)

// Statuses lists the verdicts in the order of their exit codes.
func Statuses() []Status {
	return []Status{Succeeded, Invalid, Denied, Failed, Uncertain, Unavailable}
}

// ExitCode is the process exit code for s, or 1 if s is no verdict.
func (s Status) ExitCode() int {
	switch s {
	case Succeeded:
		return 0
	case Invalid:
		return 2
	case Denied:
		return 3
	case Failed:
		return 4
	case Uncertain:
		return 5
	case Unavailable:
		return 6
	}
	return 1
}

// Known reports whether s is one of the six verdicts.
func (s Status) Known() bool { return s.ExitCode() != 1 }
