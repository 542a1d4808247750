package cases

import (
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

func macpCases() []mosaictest.Case {
	task := macp.TaskInput{Task: macp.Task{ID: "t-1", Title: "Check", QualityGates: []macp.Gate{{Command: "cat work.txt"}}}}
	return []mosaictest.Case{
		mosaictest.NewCase(macp.GateRun, func(h harness) macp.RunInput {
			h.WriteFile("work.txt", "done")
			return macp.RunInput{TaskInput: task, Events: "events.ndjson"}
		}, func(_ harness, out macp.Report) bool { return out.Passed && out.GateResults[0].Output == "done" }),
		mosaictest.NewCase(macp.TaskValidate, func(harness) macp.TaskInput { return task },
			func(_ harness, out macp.Checked) bool { return out == macp.Checked{ID: "t-1", Valid: true, Gates: 1} }),
		mosaictest.NewCase(macp.EventList, func(h harness) macp.ListInput {
			h.WriteFile("events.ndjson", `{"event_type": "task.started", "task_id": "t-1"}`+"\n")
			return macp.ListInput{Events: "events.ndjson"}
		}, func(_ harness, out capability.List[macp.Event]) bool {
			return len(out.Items) == 1 && out.Items[0].Type == macp.TaskStarted
		}),
		mosaictest.NewCase(macp.CredentialCheck, func(h harness) macp.CheckInput {
			h.Setenv("OPENAI_API_KEY", h.Token.Reveal())
			return macp.CheckInput{Provider: "openai"}
		}, func(_ harness, out macp.Credential) bool { return out.Source == macp.FromEnvironment }),
	}
}
