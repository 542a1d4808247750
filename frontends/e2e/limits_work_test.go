//go:build e2e

package e2e

import (
	"fmt"
	"strings"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// dispatch makes a mission of one task, and returns that task's id.
func (r *rig) dispatch(command string) string {
	res, err := coord.MissionImport.Call(r.t.Context(), r.client(), coord.ImportInput{Mission: coord.MissionFile{Title: "M", MaxAttempts: 1, Tasks: []macp.Task{job("a", command)}}})
	is.New(r.t).NoErr(err)
	return res.Data.ID + ".a"
}

func (r *rig) task(id string) brain.Detail {
	return dataOf[brain.Detail](r.t, r.brokered().operator.call("brain", "task", "view", id))
}

// attempt has a worker run a command, and returns its task.
func (r *rig) attempt(command string) brain.Detail {
	id := r.dispatch(command)
	if _, stderr, code := r.brokered().operator.text("worker", "run", "dev", "--once"); code != 0 {
		r.t.Fatalf("the worker exited with %d: %.2000s", code, stderr)
	}
	return r.task(id)
}

func workProbes() map[string]probe {
	return map[string]probe{
		"The commits of one attempt †": {slack: 1 << 20, try: func(r *rig, n int) string { // git's framing counts too
			const quickly = "git config core.compression 0; git config core.bigFileThreshold 1m; " // noise does not shrink

			r.launcher = leash(mosaicMemory) // not metered, for the packs that git maps would count
			task := r.attempt(fmt.Sprintf(quickly+"head -c %d /dev/urandom | split -a 3 -b 8m", n))
			is.New(r.t).Equal(task.Status == macp.Completed, task.Result.Commit != "")
			if strings.Contains(task.Reason, "larger than 1 GiB") {
				return "reason: " + task.Reason
			}
			return task.Reason
		}},
		"Changed paths in an attempt's result": {try: func(r *rig, n int) string {
			result := r.attempt(fmt.Sprintf("seq %d | xargs touch", n)).Result
			is.New(r.t).Equal(len(result.FilesChanged)+result.FilesOmitted, n)
			if result.FilesOmitted > 0 {
				return "files_omitted"
			}
			return ""
		}},
		"Leases that one task may lose": {try: func(r *rig, n int) string {
			id, client := r.dispatch(""), r.client()
			for range n {
				claim, err := coord.TaskClaim.Call(r.t.Context(), client, coord.ClaimInput{})
				is.New(r.t).NoErr(err)
				lease := coord.LeaseInput{IDInput: brain.IDInput{ID: id}, Lease: claim.Data.Lease}
				_, err = coord.TaskFail.Call(r.t.Context(), client, coord.FailInput{Outcome: coord.Outcome{LeaseInput: lease}, Reason: "its worker stopped", Release: true})
				is.New(r.t).NoErr(err)
			}
			if status := r.task(id).Status; status != macp.Pending {
				return string(status)
			}
			expect(r.t, r.daemon.operator.call("coord", "task", "claim"), envelope.Succeeded) // it is there to be tried again
			return ""
		}},
		"Problems named of a requirements document": {try: func(r *rig, n int) string {
			document := "# T\n## Problem\nP\n## Goals\n- G\n## Requirements\n"
			for i := range n {
				document += fmt.Sprintf("### R%d: Has no criterion\n", i)
			}
			r.WriteFile("docs/PRD.md", document)
			problems := r.call("prd", "validate").Diagnostics
			is.New(r.t).Equal(len(problems), n)
			if last := problems[n-1].Message; !strings.Contains(last, fmt.Sprintf(`"R%d"`, n-1)) {
				return last
			}
			return ""
		}},
	}
}
