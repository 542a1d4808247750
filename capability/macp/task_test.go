package macp_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
)

var update = flag.Bool("update", false, "rewrite task.schema.json")

const gates = `{"id": "t", "title": "T", "metadata": {"any": [1]}, "quality_gates": ["make", {"command": "review", "type": "ai-review", "fail_on": "any"}, {"type": "ci-pipeline"}]}`

func TestTheSchemaIsCurrentAndTakesBothFormsOfGate(t *testing.T) {
	is := is.New(t)
	if *update {
		is.NoErr(os.WriteFile("task.schema.json", macp.TaskSchema(), 0o666))
	}
	stored, _ := os.ReadFile("task.schema.json")
	is.Equal(string(stored), string(macp.TaskSchema())) // run `make docs`
	var schema jsonschema.Schema
	is.NoErr(json.Unmarshal(stored, &schema))
	resolved, err := schema.Resolve(nil)
	is.NoErr(err)
	for text, valid := range map[string]bool{gates: true, `{"id": "t", "title": "T"}`: true, `{"id": "t"}`: false, strings.Replace(gates, `"any"}`, `"some"}`, 1): false} {
		var task any
		is.NoErr(json.Unmarshal([]byte(text), &task))
		is.Equal(resolved.Validate(task) == nil, valid)
	}
}

func TestParseTask(t *testing.T) {
	is := is.New(t)
	task, err := macp.ParseTask([]byte("\ufeff" + strings.Replace(gates, "ai-review", "AI-Review", 1) + "\r\n"))
	is.NoErr(err)
	is.True(task.Status == macp.Pending && task.DependsOnPolicy == macp.All)
	is.Equal(task.QualityGates, []macp.Gate{
		{Command: "make", Type: macp.Mechanical, FailOn: macp.OnBlocker}, {Command: "review", Type: macp.AIReview, FailOn: macp.OnAny}, {Type: macp.CIPipeline, FailOn: macp.OnBlocker},
	})
	for fields, want := range map[string]string{
		`"quality_gate": []`:                                `unknown key "quality_gate"`,
		`"quality_gates": [{"cmd": "x"}]`:                   `unknown key "quality_gates.0.cmd"`,
		`"quality_gates": [" "]`:                            "quality_gates[0].command is required",
		`"quality_gates": [{"command": "x", "type": "ai"}]`: "quality_gates[0].type must be one of",
		`"depends_on": ["t"]`:                               "own id",
		`"timeout_seconds": -1`:                             "timeout_seconds must be between",
	} {
		if _, err := macp.ParseTask([]byte(`{"id": "t", "title": "T", ` + fields + `}`)); envelope.StatusOf(err) != envelope.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestReadReview(t *testing.T) {
	for output, want := range map[string]macp.Review{
		`{"findings": []}`: {},
		`{"findings": [{"severity": "Should_Fix"}, {"severity": "info"}]}`:                                                     {Findings: 2},
		`{"stats": {"blockers": 2, "suggestions": 1}}`:                                                                         {Findings: 3, Blockers: 2},
		`{"stats": {"blockers": 0}, "findings": [{"severity": " BLOCKER"}, {"severity": "nit"}]}`:                              {Findings: 2, Blockers: 1},
		"{\"level\": \"info\"}\nusing {\"a\" b}\nHere:\n```json\r\n{\r\n \"findings\": [{\"severity\": \"nit\"}]}\r\n```\nbye": {Findings: 1},
		`{"stats": {"blockers": 1}} and as an example {"findings": []}`:                                                        {Findings: 1, Blockers: 1},
	} {
		if got, err := macp.ReadReview([]byte(output)); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", output, got, err)
		}
	}
	for _, output := range []string{
		``, `LGTM`, `{}`, `[]`, `{"verdict": "ok"}`, `{"stats": {}}`, `{"findings": null}`, `{"findings": "none"}`, `{"findings": [{}]}`, `{"stats": {"blockers": -1}}`,
		`{"findings": [{"severity": "critical"}]}`, `{"stats": {"blockers": 0}, "findings": [{"severity": "high"}]}`,
		`{"stats": {"blockers": "0"}}`, `{"result": {"findings": []}}`, `{"findings": []} {"findings": [{"severity": "blocker"}`, strings.Repeat(`{"a":`, 1e5),
	} {
		if got, err := macp.ReadReview([]byte(output)); err == nil {
			t.Errorf("%.60s was read as %+v", output, got)
		}
	}
}

// No text around a report may hide its blocker.
func FuzzReadReview(f *testing.F) {
	f.Add(`{"findings": []}`, "```")
	f.Add(`{"a": "`, `"}`)
	f.Fuzz(func(t *testing.T, before, after string) {
		if review, err := macp.ReadReview([]byte(before + "\n" + `{"stats": {"blockers": 1}}` + "\n" + after)); err == nil && review.Blockers == 0 && !strings.Contains(before, "{") {
			t.Fatal("the blocker was lost")
		}
	})
}
