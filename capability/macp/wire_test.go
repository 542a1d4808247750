package macp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/eventlog"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/registry"
)

func TestTheProtocolKeepsItsNames(t *testing.T) {
	is, path := is.New(t), filepath.Join(t.TempDir(), "events.ndjson")
	is.Equal(fmt.Sprint([]macp.EventType{
		macp.TaskAssigned, macp.TaskStarted, macp.TaskCompleted, macp.TaskFailed, macp.TaskEscalated, macp.TaskGated, macp.TaskRetryScheduled,
		macp.CheckStarted, macp.CheckPassed, macp.CheckFailed,
	}), "[task.assigned task.started task.completed task.failed task.escalated task.gated task.retry.scheduled rail.check.started rail.check.passed rail.check.failed]")

	is.NoErr(eventlog.File(path).Emit(t.Context(), macp.NewEvent(macp.TaskStarted, "t", macp.Running, "test", "begun")))
	event, _ := os.ReadFile(path)
	gate, _ := json.Marshal(macp.GateResult{})
	result, _ := json.Marshal(macp.TaskResult{})
	var schema struct {
		Properties jsontext.Value `json:"properties"`
	}
	is.NoErr(json.Unmarshal(macp.TaskSchema(), &schema))
	for names, text := range map[string][]byte{
		"event_id event_type task_id status timestamp source message metadata":                                 event,
		"command exit_code type passed output findings blockers":                                               gate,
		"task_id status completed_at exit_code gate_results files_changed":                                     result,
		"id title status dispatch runtime depends_on depends_on_policy quality_gates timeout_seconds metadata": schema.Properties,
	} {
		var members map[string]jsontext.Value
		is.NoErr(json.Unmarshal(text, &members))
		for name := range strings.FieldsSeq(names) {
			if members[name] == nil {
				t.Errorf("%.80s lacks %s", text, name)
			}
		}
	}
}

func TestEachProviderHasItsFileVariableAndOpenClawKey(t *testing.T) {
	for provider, variable := range map[string]string{"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY", "zai": "ZAI_API_KEY"} {
		files := fstest.MapFS{
			"h/.config/mosaic/credentials/" + provider + ".env": {Mode: 0o600, Data: []byte("# a comment\n\n" + variable + "='in-the-file'\n")},
			"h/.openclaw/openclaw.json":                         {Mode: 0o600, Data: []byte(`{models: {providers: {` + provider + `: {apiKey: "in-OpenClaw"}}}}`)},
		}
		var found []string
		for _, gone := range []string{"", "h/.config/mosaic/credentials/" + provider + ".env", "h/.openclaw/openclaw.json"} {
			delete(files, gone)
			c, _, err := macp.ResolveCredential(registry.Host{Home: "/h", FS: files, Environ: []string{variable + "=ambient"}}, provider, macp.TaskCredentials{})
			is.New(t).NoErr(err)
			found = append(found, c.Key.Reveal())
		}
		is.New(t).Equal(found, []string{"in-the-file", "in-OpenClaw", "ambient"})
	}
}
