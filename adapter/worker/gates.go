package worker

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// restoreScript takes the clean checkout, and makes the current folder hold its commit. It trusts
// no .git that a gate has had. Ignored files and installed packages stay, and unchanged files keep their times.
const restoreScript = `find . -type d ! -perm -700 -exec chmod u+rwx {} \;
rm -rf .git; git clone -q --bare --shared "$1" .git; git config core.bare false; git remote remove origin
git reset >/dev/null; git reset -q --hard; git clean -ffdq -e node_modules -e .venv`

// judge runs every gate, and reports each.
func (a *attempt) judge(ctx context.Context) error {
	if len(a.task.QualityGates) == 0 {
		return nil
	}
	if err := a.report(ctx, coord.ReportInput{Step: coord.Gating, Commit: a.outcome.Commit}); err != nil {
		return err
	}
	var failure error
	for i, gate := range a.task.QualityGates {
		result, err := a.runGate(ctx, i+1, gate)
		if err != nil {
			return err
		}
		if !result.Passed && failure == nil {
			failure = &setback{reason: fmt.Sprintf("gate %d (%.100s) did not pass: %s", i+1, gate.Name(), result.Reason)}
		}
	}
	return failure
}

// runGate has one gate judge the commit, whatever earlier gates did to their checkout.
func (a *attempt) runGate(ctx context.Context, place int, gate macp.Gate) (result macp.GateResult, err error) {
	if gate.Type != macp.CIPipeline {
		_, err = a.gates.script(ctx, fmt.Sprint("check the commit out for gate ", place), restoreScript, nil, nil, a.clean.dir)
	}
	if err == nil {
		err = a.report(ctx, coord.ReportInput{Step: coord.GateStarted, Gate: place})
	}
	if err != nil {
		return result, err
	}
	gate.TimeoutSeconds = cmp.Or(gate.TimeoutSeconds, a.task.TimeoutSeconds)
	result = macp.Runner{Shell: a.gates, CI: a.ci()}.RunGate(ctx, gate, macp.Revision{Commit: a.outcome.Commit})
	return result, a.report(ctx, coord.ReportInput{Step: coord.GateEnded, Gate: place, Result: &result})
}

// ci returns the worker's invoker with the task's repository as its target, or nil if that is on no forge.
func (a *attempt) ci() capability.Invoker {
	if a.task.Repo == "" {
		return nil
	}
	return capability.InvokerFunc(func(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
		req.Target["instance"], req.Target["repo"] = a.instance(), a.task.Repo
		return a.Invoker.Invoke(ctx, req, input)
	})
}
