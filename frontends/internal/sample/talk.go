package sample

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/adapter/llm/llmtest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/agentlog"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/memory"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/capability/playbook"
	"github.com/mosaicstack/mosaic/capability/secret"
)

// Script stands in for a model: whatever it is asked, it looks up the missions and reports on them.
func Script(req model.Request) modeltest.Answer {
	last := req.Messages[len(req.Messages)-1]
	if last.Role == model.User {
		return modeltest.Answer{Text: "I will look at the missions.", Calls: []model.Call{{ID: "call_1", Name: "coord_mission_list", Arguments: "{}"}}}
	}
	var result struct {
		Data capability.List[brain.Mission] `json:"data"`
	}
	_ = json.Unmarshal([]byte(last.Content), &result) // a refusal leaves the table empty
	var text strings.Builder
	text.WriteString("This is where they stand:\n\n| Mission | Status | Done | Escalated |\n|---|---|--:|--:|\n")
	for _, m := range result.Data.Items {
		fmt.Fprintf(&text, "| **%s** | %s | %s | %d |\n", m.Title, m.Status, m.Progress, m.Progress.Escalated)
	}
	text.WriteString("\nI am a script, and know only this answer. Add a real model under *Settings*, or run:\n\n```\nmosaic secret provider set model-anthropic --url https://api.anthropic.com --input -\n```")
	return modeltest.Answer{Text: text.String(), Pause: 5 * time.Millisecond}
}

// talk leaves messages, logs, a conversation, and what the admin's agent remembers.
func (f *Filled) talk() {
	Call(f, "critic", comms.MessageSend, comms.SendInput{Address: "builder-1", Subject: "The loader looks right", Body: "One wish: a test with a file that holds only a newline."})
	f.Message = Call(f, "lead", comms.MessageSend, comms.SendInput{Address: comms.Operator, Subject: "Release 2.0 is at risk", Body: "The migration loses comments. May we ship without keeping them?"}).ID
	Call(f, "builder-1", agentlog.Add, agentlog.AddInput{Session: Story, Lines: []agentlog.Line{
		{Content: "reproduced the panic in config.Load"}, {Level: "warn", Content: "the TOML parser drops comments"},
	}})

	server := llmtest.Start(Script)
	f.Cleanup(server.Close)
	Call(f, Operator, secret.Set, secret.SetInput{NameInput: secret.NameInput{Name: "model-demo"}, URL: server.URL + "/v1", Secret: llmtest.Key})
	f.Conversation = Call(f, Admin, chat.Send, chat.SendInput{Provider: "demo", Content: "How is the release going?"}).ConversationID
	f.Skill = Call(f, Admin, playbook.Install, playbook.InstallInput{
		Name: "release-notes", Description: "Writing release notes", Content: "1. List the pull requests merged since the last tag.\n2. Put **breaking changes** first.",
	}).ID
	Call(f, Admin, memory.InsightCreate, memory.CreateInput{Category: "decision", Content: "We release on Tuesdays, and never with a red check."})
	Call(f, Admin, memory.PreferenceSet, memory.SetInput{Key: memory.Key{Key: "answers"}, Value: []byte(`"short"`)})
}
