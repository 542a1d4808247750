//go:build e2e

package e2e

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
)

func TestThePipelineGateAsksTheRealCI(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newShell(t)
	s.Checkout()
	s.Git("config", "http.extraHeader", "Authorization: token "+s.Token.Reveal())
	s.Git("pull", "--quiet", "origin", "main")
	expect(t, s.call("git", "repo", "declare"), envelope.Succeeded)
	s.WriteFile("task.json", `{"id": "t", "title": "T", "quality_gates": ["test -f README.md", {"type": "ci-pipeline", "timeout_seconds": 2}]}`)
	commit := s.Git("rev-parse", "HEAD")
	outcome := func() macp.Outcome {
		res := s.call("gate", "run", "--input", "task.json", "--events", "events.ndjson")
		var report macp.Report
		is.NoErr(json.Unmarshal(res.Data, &report))
		is.True(report.GateResults[0].Passed && report.GateResults[1].Commit == commit)
		is.Equal(res.Status == envelope.Succeeded, report.GateResults[1].Passed)
		return report.GateResults[1].Outcome
	}
	is.Equal(outcome(), macp.GateNotRun) // no check has reported
	for _, step := range [][2]string{{"pending", "timed_out"}, {"failure", "failed"}, {"success", "passed"}} {
		s.Forge.SetStatus(commit, "test", step[0])
		is.Equal(string(outcome()), step[1])
	}
	s.WriteFile("README.md", "changed since")
	is.Equal(outcome(), macp.GateNotRun)
	is.Equal(*dataOf[capability.List[macp.Event]](t, s.call("event", "list", "--events", "events.ndjson")).Total, 20)
}
