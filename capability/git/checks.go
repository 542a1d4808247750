package git

import (
	"context"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// Checker reads and writes what CI reports about a commit.
type Checker interface {
	// Checks returns the commit that ref names, and the latest report of every one of
	// its checks, from all pages.
	Checks(ctx context.Context, repo, ref string) (sha string, checks []Check, err error)
	SetCheck(ctx context.Context, repo, sha string, check Check) (Check, error)
}

// CheckState is the state of a check, or of all a commit's checks together.
type CheckState string

// The states. Only a single check can be Skipped, which passes; NoChecks is for a
// commit that has none.
const (
	Success  CheckState = "success"
	Failure  CheckState = "failure"
	Pending  CheckState = "pending"
	Skipped  CheckState = "skipped"
	NoChecks CheckState = "none"
)

// Check is one report about a commit.
type Check struct {
	// ID grows with each report about the commit.
	ID          int64      `json:"id" view:"-"`
	State       CheckState `json:"state" view:"column"`
	Context     string     `json:"context" view:"flex"`
	Description string     `json:"description" view:"flex"`
	URL         string     `json:"url" view:"column"`
}

// Status is what a commit's checks come to.
type Status struct {
	State CheckState `json:"state"`
	SHA   string     `json:"sha"`
	// Checks has the failures first, and then what is pending.
	Checks []Check `json:"checks"`
}

// Summarize works out a commit's state. required holds patterns of contexts that must
// report; one that has not done so yet is pending.
func Summarize(sha string, checks []Check, required []string) Status {
	s := Status{State: NoChecks, SHA: sha, Checks: slices.Clone(checks)}
	for _, pattern := range required {
		if !slices.ContainsFunc(checks, func(c Check) bool { return policy.Match(pattern, c.Context) }) {
			s.Checks = append(s.Checks, Check{State: Pending, Context: pattern, Description: "required by the base branch, and not reported yet"})
		}
	}
	rank := func(c Check) int { return slices.Index([]CheckState{Failure, Pending, Success, Skipped}, c.State) }
	slices.SortFunc(s.Checks, func(a, b Check) int {
		if a.State == b.State {
			return strings.Compare(a.Context, b.Context)
		}
		return rank(a) - rank(b)
	})
	if len(s.Checks) > 0 {
		s.State = s.Checks[0].State
	}
	if s.State == Skipped {
		s.State = Success
	}
	return s
}

// Culprits names the first few of the checks that give the commit its state.
func (s Status) Culprits() string {
	const most = 5
	names := mapped(filter(s.Checks, func(c Check) bool { return c.State == s.State }), func(c Check) string { return c.Context })
	if len(names) > most {
		names = append(names[:most], "and more")
	}
	return strings.Join(names, ", ")
}

// The codes for a commit that is not green.
const (
	CodeChecksFailed  = "ci.failed"
	CodeChecksPending = "ci.pending"
	CodeNoChecks      = "ci.no_checks"
)

// Problem says why the commit is not green. It is nil if it is.
func (s Status) Problem() *envelope.Error {
	switch s.State {
	case Success:
		return nil
	case Failure:
		return envelope.Failed.New(CodeChecksFailed, "checks failed: %s; see `mosaic ci run logs --ref %s --failed`", s.Culprits(), Short(s.SHA))
	case NoChecks:
		return envelope.Failed.New(CodeNoChecks, "no check has reported on %s; see whether CI runs for this repository", Short(s.SHA))
	default:
		return envelope.Failed.New(CodeChecksPending, "checks are pending: %s; wait for them with `mosaic ci status wait`", s.Culprits()).Retry()
	}
}

// StatusOf returns the status of a pull request's head, and its base branch, whose
// required checks count. The branch is zero if it is gone.
func StatusOf(ctx context.Context, forge Forge, repo string, pull Pull) (_ Status, base Branch, _ error) {
	var checks []Check
	err := capability.Together(
		func() (err error) { _, checks, err = forge.Checks(ctx, repo, pull.HeadSHA); return err },
		func() (err error) {
			if base, err = forge.Branch(ctx, repo, pull.Base); missing(err) && pull.State != Open {
				return nil
			}
			return err
		},
	)
	return Summarize(pull.HeadSHA, checks, base.RequiredChecks), base, err
}
