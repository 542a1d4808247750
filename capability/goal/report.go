package goal

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// The limits. Those on text count characters.
const (
	maxText     = 4000
	maxEvidence = 20
	// maxRepeats is how many identical reports in a row show that nothing moves.
	maxRepeats = 3
)

// The statuses of a report.
const (
	reportContinue = "continue"
	reportAchieved = "achieved"
	reportBlocked  = "blocked"
)

func tooLong(text string) bool { return utf8.RuneCountInString(text) > maxText }

func (s *step) report() {
	r := s.event.Report
	if !s.state.Phase.running() {
		s.Refusal = "No goal is active, so there is nothing to report."
		return
	}
	if tooLong(r.Summary) || tooLong(r.NextStep) || len(r.Evidence) > maxEvidence || tooLong(strings.Join(r.Evidence, "")) {
		s.Refusal = fmt.Sprintf("Shorten the report: the summary, the next step and all the evidence may each have %d characters, and the evidence %d items.", maxText, maxEvidence)
		return
	}
	switch r = s.cleanReport(r); {
	case !slices.Contains([]string{reportContinue, reportAchieved, reportBlocked}, r.Status):
		s.Refusal = "The status must be continue, achieved or blocked."
	case r.Summary == "":
		s.Refusal = "The report needs a summary."
	case r.Status == reportAchieved && len(r.Evidence) == 0:
		s.Refusal = "A report of achieved needs evidence: say what you checked, and what it showed."
	default:
		s.Memory.Pending, s.Result = &r, fmt.Sprintf("Reported %s: %s", r.Status, r.Summary)
	}
}

func (s *step) cleanReport(r Report) Report {
	clean := Report{Status: r.Status, Summary: s.clean(r.Summary), NextStep: s.clean(r.NextStep)}
	for _, item := range r.Evidence {
		if item = s.clean(item); item != "" {
			clean.Evidence = append(clean.Evidence, item)
		}
	}
	return clean
}

func (r Report) fingerprint() string {
	return envelope.Digest(fmt.Sprintf("%q %q %q %q", r.Status, r.Summary, r.Evidence, r.NextStep))
}

func (s *step) accept(r Report) {
	if fingerprint := r.fingerprint(); fingerprint != s.state.Fingerprint {
		s.state.Fingerprint, s.state.Repeats = fingerprint, 0
	}
	s.state.Repeats++
	s.state.Last, s.state.Reason = r, ""
	switch {
	case r.Status == reportAchieved && s.state.Phase == Verifying:
		s.stop(Achieved, "the agent reported it achieved, and again after checking")
	case r.Status == reportAchieved:
		s.state.Phase = Verifying
	case r.Status == reportBlocked:
		s.stop(Blocked, "the agent cannot go on without help")
	case s.state.Repeats >= maxRepeats:
		s.stop(Blocked, fmt.Sprintf("the same report came %d times in a row", maxRepeats))
	default:
		s.state.Phase = Active
	}
}
