//go:build e2e && sample

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/git/gittest"
)

// story fills a sample. A line is who, "!" for a call that only writes or "?" for one that later
// releases must answer alike, and a command. ID stands for the id in the last "!" line's data.
// A "#" at the end keeps --format json from being added. Nothing here may change as time passes.
const story = `
operator ! echo '{"schemaVersion": 1, "grants": [{"lanes": ["implementer"], "capabilities": ["comms.*"]}, {"lanes": ["implementer"], "capabilities": ["log.entry.add"], "approval": true}]}' | mosaic policy apply --input -
operator ? mosaic policy show
operator ? mosaic policy history
operator ! mosaic identity seat create dev --lane implementer
operator ! mosaic identity token create dev
operator ? mosaic identity seat list
operator ? mosaic identity token list
operator ! echo ` + sampleSecret + ` | mosaic secret provider set ` + sampleName + ` --url ` + sampleURL + ` --input -
operator ! echo a-password-for-the-sample | mosaic admin user create ada@example.test --name Ada --role admin --input -
operator ? mosaic admin user list
operator ? echo a-password-for-the-sample | mosaic auth session create ada@example.test --input - --format json | jq '{data: {user: .data.user}}' #
operator ! echo 'Grüße, and a second line' | mosaic comms message send dev --subject Hello --input -
dev      ? mosaic comms message view ID
dev      ! echo '[{"content": "may I?"}]' | mosaic log entry add --session s --input - --format json || test $? = 3 #
operator ! mosaic approval request list --format json | jq '{data: .data.items[0]}' #
operator ! mosaic approval request reject ID --reason 'Not yet'
operator ? mosaic approval request view ID --format json | jq 'del(.data.inputs)' #
operator ! mosaic brain project create --title Widgets
operator ? mosaic brain project view ID
operator ! echo '{"title": "Release", "tasks": [{"id": "a", "title": "First"}, {"id": "b", "title": "Second", "depends_on": ["a"], "quality_gates": ["true"]}]}' | mosaic coord mission import --input -
operator ? mosaic coord mission view ID
operator ? mosaic brain task view ID.b
operator ? mosaic coord event list --mission ID
operator ? echo 'Once only' | mosaic brain task create --title Keyed --input - --idempotency-key old-key
operator ! echo 'We release on Tuesdays' | mosaic memory insight create --category decision --input -
operator ? echo tuesdays | mosaic memory insight search --input -
operator ! echo '"short"' | mosaic memory preference set answers --input -
operator ? mosaic memory preference list
operator ! echo 'List the merges' | mosaic agent skill install notes --description Notes --input -
operator ? mosaic agent skill view ID
operator ! echo '[{"level": "error", "content": "disk full"}]' | mosaic log entry add --session s --input -
operator ! mosaic log job run --hot 0s --warm 0s >&2; mosaic log job list --format json | jq '{data: .data.items[] | select(.kind == "archived")}' #
operator ? mosaic log job view ID
operator ! echo hello | mosaic conversation send --provider local --input - --format json | jq '{data: {id: .data.conversationId}}' #
operator ? mosaic conversation messages ID
operator ! mosaic secret provider remove model-local
operator ? mosaic secret provider list
operator ? mosaic operation list --all
operator ? mosaic audit event list --all
operator ! mosaic audit trail checkpoint --format json | tee local/checkpoint.json #
operator ? mosaic audit trail verify --checkpoint local/checkpoint.json --format json | jq '{data: {valid: .data.valid}}' #
local    ? echo 'Fixed.' | mosaic git issue comment 1 --repo REPO --input - --idempotency-key old-key
local    ! echo 'A note to myself' | mosaic comms message send dev --subject Note --input -
local    ? mosaic comms message view ID
local    ? mosaic operation list
local    ! echo '{"id": "t", "title": "Task", "quality_gates": ["true"]}' | mosaic gate run --input - --events local/events.ndjson
local    ? mosaic event list --events local/events.ndjson
`

// TestWriteASample adds the sample $SAMPLE. It is run by `make sample`.
func TestWriteASample(t *testing.T) {
	is, h := is.New(t), newHeirloom(t)
	archive, err := filepath.Abs(filepath.Join(samples, os.Getenv("SAMPLE")+".tar.gz"))
	is.NoErr(err)
	_, err = os.Stat(archive)
	is.True(os.Getenv("SAMPLE") != "" && os.IsNotExist(err)) // a sample is never replaced
	h.register()
	h.forge.Forge.AddIssue(gittest.Issue{Title: "Thread"})
	is.NoErr(h.Start(t.Context()))
	t.Cleanup(func() { _ = h.Stop() })
	deployment{operator: h.forge.with(h.Operator.Environ...)}.addModels()
	h.ask("operator", "mosaic secret provider remove model-anthropic >&2; mosaic secret provider remove embeddings")

	var answers []answer
	var last struct {
		ID string `json:"id"`
	}
	for line := range strings.Lines(strings.TrimLeft(story, "\n")) {
		who, kind := strings.TrimSpace(line[:8]), line[9]
		command := strings.NewReplacer("ID", last.ID, "REPO", h.forge.Repo.FullName).Replace(strings.TrimSpace(line[11:]))
		if data := h.ask(who, command); kind == '?' {
			answers = append(answers, answer{who, command, data})
		} else {
			_ = json.Unmarshal(data, &last) // not all have an id
		}
	}
	is.NoErr(h.Stop())
	text, err := json.Marshal(answers)
	is.NoErr(err)
	is.NoErr(os.WriteFile(filepath.Join(h.dir, "answers.json"), text, 0o600))

	database := realPostgres(t).URL
	output(t, h.dir, nil, "bash", "-ec", `mkdir -p "$(dirname "$2")"; cp -a state moved; mosaicd migrate --run --database "$0"; mosaicd move --state moved --database "$0"
		"$1" --no-owner "$0" > postgres.sql
		tar --sort=name --owner=0 --group=0 -czf "$2" answers.json postgres.sql state/mosaicd.{db,key} local/{.local,comms.git,*json}`, database, postgresProgram(t, "pg_dump"), archive)
}
