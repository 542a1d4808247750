package macp

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/textfile"
)

// maxFalseStarts bounds the work spent on output that only looks like JSON.
const maxFalseStarts = 200

// lesser lists the severities that are known to be below a blocker.
const lesser = "should-fix, suggestion, warning, medium, minor, low, nit, note, info"

// Review is what a reviewer's report comes to.
type Review struct {
	Findings, Blockers int
}

type report struct {
	Stats struct {
		Blockers    *uint16 `json:"blockers"`
		ShouldFix   uint16  `json:"should_fix"`
		Suggestions uint16  `json:"suggestions"`
	} `json:"stats"`
	Findings []struct {
		Severity string `json:"severity"`
	} `json:"findings"`
}

var (
	objectStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\s*"`) })
	reportKey   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(findings|blockers)"\s*:`) })

	errNoReport  = errors.New("the output holds no report: it needs a JSON object with stats.blockers or findings")
	errSeverity  = errors.New("a finding has an unknown severity, which may mean a blocker; have the reviewer use blocker or one of: " + lesser)
	errBadReport = errors.New("the output holds a report that is cut short, or whose stats.blockers or findings[].severity is malformed")
)

// ReadReview finds the report in a reviewer's output, also inside a Markdown fence or
// among log lines. Of several reports the worst counts, and one that cannot be read is
// an error even beside a good one: a review must not pass by accident.
func ReadReview(output []byte) (review Review, err error) {
	if text, err := textfile.Decode(output); err == nil { // log lines around a report need not be text
		output = text
	}
	err = errNoReport
	for falseStarts := 0; ; {
		next := objectStart().FindIndex(output)
		if next == nil {
			next = []int{len(output)}
		}
		if reportKey().Match(output[:next[0]]) || falseStarts > maxFalseStarts {
			return Review{}, errBadReport
		}
		if output = output[next[0]:]; len(output) == 0 {
			return review, err
		}
		object, syntaxErr := jsontext.NewDecoder(bytes.NewBuffer(output)).ReadValue()
		if syntaxErr != nil {
			output, falseStarts = output[1:], falseStarts+1
			continue
		}
		if output = output[len(object):]; reportKey().Match(object) {
			found, unreadable := count(object)
			if unreadable != nil {
				return Review{}, unreadable
			}
			review, err = Review{max(review.Findings, found.Findings), max(review.Blockers, found.Blockers)}, nil
		}
	}
}

// count takes the larger of what a report's stats and its findings say.
func count(object jsontext.Value) (review Review, err error) {
	var r report
	if json.Unmarshal(object, &r) != nil || r.Stats.Blockers == nil && r.Findings == nil {
		return review, errBadReport
	}
	for _, finding := range r.Findings {
		switch severity := strings.ToLower(strings.TrimSpace(finding.Severity)); {
		case severity == "" && r.Stats.Blockers == nil:
			return review, errBadReport
		case severity == string(OnBlocker):
			review.Blockers++
		case severity != "" && !slices.Contains(strings.Split(lesser, ", "), strings.NewReplacer("_", "-", " ", "-").Replace(severity)):
			return review, errSeverity
		}
	}
	if r.Stats.Blockers != nil {
		review.Blockers = max(review.Blockers, int(*r.Stats.Blockers))
	}
	review.Findings = max(len(r.Findings), review.Blockers+int(r.Stats.ShouldFix)+int(r.Stats.Suggestions))
	return review, nil
}
