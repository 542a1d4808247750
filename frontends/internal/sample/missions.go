package sample

import (
	"time"

	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/macp"
)

const gate = "go test ./..."

// missions plays the part of workers: it reports their steps and their gates' results, and runs nothing.
func (f *Filled) missions() {
	f.Project = Call(f, "lead", brain.ProjectCreate, brain.Texts{Title: "Widgets", Description: "The server, its client and their docs."}).ID
	f.plan("Tidy the docs", "", step("links", "Mend the broken links"))
	f.attempt("builder-2", "")

	f.Mission = f.plan("Release 2.0", "Ship the new config loader, with errors that name the line.",
		step("loader", "Rewrite the config loader"), step("schema", "Publish the schema"),
		step("migrate", "Migrate 1.x configs", "loader"), step("errors", "Name the line in errors", "loader"), step("client", "Regenerate the client", "schema"),
		step("guide", "Write the upgrade guide", "migrate", "errors"), step("tag", "Tag and announce 2.0", "guide", "client"))
	f.attempt("builder-1", "")
	f.attempt("builder-2", "")
	f.attempt("builder-1", "--- FAIL: TestMigrateKeepsComments (0.00s)\n    migrate_test.go:41: the comment above [server] is lost\nFAIL\twidgets/config\t0.38s")
	f.claim("builder-1")
}

func step(key, title string, needs ...string) macp.Task {
	return macp.Task{ID: key, Title: title, DependsOn: needs, Description: title + ". Keep the public API as it is, and add a test for each case that you fix."}
}

func (f *Filled) plan(title, description string, tasks ...macp.Task) string {
	return Call(f, "lead", coord.MissionImport, coord.ImportInput{Project: f.Project, Mission: coord.MissionFile{
		Title: title, Description: description, Source: brain.Source{Repo: f.Forge.FullName()},
		Runtime: "claude", QualityGates: []macp.Gate{{Command: gate}}, MaxAttempts: 1, Tasks: tasks,
	}}).ID
}

// claim starts the next ready task in a seat.
func (f *Filled) claim(seat string) coord.LeaseInput {
	claim := Call(f, Operator, coord.TaskClaim, coord.ClaimInput{QueueInput: coord.QueueInput{Runnable: true}, Seat: seat, Term: 24 * time.Hour})
	lease := coord.LeaseInput{IDInput: brain.IDInput{ID: claim.ID}, Lease: claim.Lease}
	Call(f, Operator, coord.TaskReport, coord.ReportInput{LeaseInput: lease, Step: coord.Started})
	return lease
}

// attempt takes the next task to its end. Its gate passes unless there is a failure for it to print.
func (f *Filled) attempt(seat, failure string) {
	lease, commit := f.claim(seat), f.Merge.Head
	result := macp.GateResult{Outcome: macp.GatePassed, Passed: true, Type: macp.Mechanical, Command: gate, Output: "ok\twidgets/config\t0.41s", Revision: macp.Revision{Commit: commit}, DurationMs: 2480}
	if failure != "" {
		result.Outcome, result.Passed, result.ExitCode, result.Reason, result.Output = macp.GateFailed, false, 1, "it exited with 1", failure
	}
	Call(f, Operator, coord.TaskReport, coord.ReportInput{LeaseInput: lease, Step: coord.Gating, Commit: commit})
	Call(f, Operator, coord.TaskReport, coord.ReportInput{LeaseInput: lease, Step: coord.GateEnded, Gate: 1, Result: &result})
	outcome := coord.Outcome{LeaseInput: lease, Commit: commit, Branch: seat + "/work", Output: "Changed config/load.go, and added two tests.", FilesChanged: []string{"config/load.go"}}
	if result.Passed {
		Call(f, Operator, coord.TaskComplete, outcome)
	} else {
		Call(f, Operator, coord.TaskFail, coord.FailInput{Outcome: outcome, Reason: "its gate failed: " + gate})
	}
}
