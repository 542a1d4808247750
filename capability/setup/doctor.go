package setup

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// Health is the outcome of a check.
type Health string

// The outcomes. Only Problem makes Doctor fail.
const (
	OK      Health = "ok"
	Warning Health = "warning"
	Problem Health = "problem"
)

// Check is one thing that Doctor looked at.
type Check struct {
	Status Health `json:"status" view:"column"`
	Name   string `json:"name" view:"column"`
	// Detail says what was found and, unless all is well, how to fix it.
	Detail string `json:"detail" view:"block"`
}

// Report is the outcome of every check.
type Report struct {
	Checks []Check `json:"checks" view:"block"`
}

// Doctor checks the caller's set-up.
var Doctor = capability.Define(capability.Spec{
	ID: "doctor", Summary: "Check configuration, file modes, the install, credentials and reachability",
	Description: "Each problem comes with its fix. The verdict is failed if there is any.",
	Examples:    []string{"mosaic doctor"},
	Effect:      capability.Read, Place: capability.OnSeat, Access: policy.Anyone,
}, func(ctx context.Context, home Home, _ capability.None) (Report, error) {
	report := Report{home.Examine(ctx)}
	problems := 0
	for _, check := range report.Checks {
		if check.Status == Problem {
			problems++
		}
	}
	if problems > 0 {
		return report, envelope.Failed.New("doctor.problems", "%d of %d checks found a problem; each names its fix", problems, len(report.Checks)).WithData()
	}
	return report, nil
})
