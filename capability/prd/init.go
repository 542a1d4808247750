package prd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// InitInput holds the answers from which a document starts. A list's items may also be joined by semicolons.
type InitInput struct {
	FileInput
	Title        string   `json:"title" role:"argument" validate:"required" prompt:"What are you building, in a few words" help:"What is to be built"`
	Problem      string   `json:"problem" role:"argument" prompt:"What problem does it solve (Enter skips a question)" help:"The problem that it solves"`
	Users        string   `json:"users" role:"argument" prompt:"Who has that problem" help:"Who it is for"`
	Goals        []string `json:"goals" role:"argument" flag:"goal" prompt:"Its goals, with ; between them" help:"An outcome to reach"`
	NonGoals     []string `json:"nonGoals" role:"argument" flag:"non-goal" prompt:"What it will not do, with ; between them" help:"Something that is out of scope"`
	Requirements []string `json:"requirements" role:"argument" flag:"requirement" prompt:"Its requirements, each as 'title: how you know it is met', with ; between them" help:"A requirement, as 'title: how you know it is met'"`
}

// Canonicalize implements capability.Canonicalizer.
func (in *InitInput) Canonicalize() error { return brain.CheckTitle(&in.Title) }

// Started says what Init wrote.
type Started struct {
	Path         string `json:"path"`
	Requirements int    `json:"requirements"`
	// Problems counts what is still to be filled in.
	Problems int    `json:"problems"`
	Next     string `json:"next,omitzero"`
	// Text is the document, if it could not be written.
	Text string `json:"text,omitzero" view:"block"`
}

// Init starts a document.
var Init = capability.Define(capability.Spec{
	ID: "prd.init", Summary: "Start a requirements document",
	Description: "On a terminal it asks for what is missing. Otherwise give flags; what you leave out becomes a placeholder. It never replaces a file.",
	Examples: []string{
		"mosaic prd init",
		"mosaic prd init --title 'Invoice export' --problem 'Invoices are retyped' --goal 'No retyping' --requirement 'Export as CSV: a spreadsheet opens it'",
	},
	Effect: capability.BoundedMutation, Idempotency: capability.ProviderNative,
	Place: capability.OnSeat, Access: policy.Anyone, NotATool: true,
}, func(_ context.Context, desk Desk, in InitInput) (Started, error) {
	text := in.markdown()
	doc, err := Parse([]byte(text))
	if err != nil {
		return Started{}, err
	}
	started := Started{Path: in.File, Requirements: len(doc.Requirements), Problems: len(doc.Problems()), Next: "add checks and dependencies to it, then run `mosaic prd plan`"}
	if started.Problems > 0 {
		started.Next = "fill in each TODO, then run `mosaic prd validate`"
	}
	if err = desk.Create(in.File, []byte(text), 0o644); errors.Is(err, fs.ErrExist) {
		err = envelope.Failed.New("file.exists", "%s exists, and was not changed; edit it, or give another path. The new text is in this result", in.File).At("file")
	}
	if err != nil {
		started.Next, started.Text = "", text // the answers were typed by hand
		return started, envelope.Classify(err, envelope.Failed).WithData()
	}
	return started, nil
})

const guide = "<!--\nEach requirement becomes one task. Besides a description, it may have these lines:\n" +
	"  - [ ] A criterion. When all are ticked, the requirement is done.\n" +
	"  - Check: `a command that must exit with 0`\n" +
	"  - Depends on: R1, R2\n" +
	"  - Command: `a command that does the work, in place of an agent`\n-->"

func (in InitInput) markdown() string {
	blocks := []string{
		versionMark + "1 -->", "# " + prose(in.Title),
		"## Problem", cmp.Or(prose(in.Problem), "TODO"),
		"## Users", cmp.Or(prose(in.Users), "<!-- Who has the problem? -->"),
		"## Goals", cmp.Or(bullets(in.Goals), "- TODO"),
		"## Non-goals", cmp.Or(bullets(in.NonGoals), "<!-- What is out of scope? -->"),
		"## Requirements", guide,
	}
	requirements := items(in.Requirements)
	if len(requirements) == 0 {
		requirements = []string{"TODO"}
	}
	for i, requirement := range requirements {
		title, criterion, _ := strings.Cut(requirement, ": ")
		blocks = append(blocks, fmt.Sprintf("### R%d: %s", i+1, title), "- [ ] "+cmp.Or(criterion, "TODO"))
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

// prose makes an answer one line that cannot open a heading, a fence or a comment.
func prose(answer string) string {
	answer = strings.ReplaceAll(strings.Join(strings.Fields(answer), " "), "<!--", `<\!--`)
	if strings.IndexAny(answer, "#~") == 0 || strings.HasPrefix(answer, "```") {
		return `\` + answer
	}
	return answer
}

func items(answers []string) (items []string) {
	for item := range strings.SplitSeq(strings.Join(answers, ";"), ";") {
		if item = prose(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func bullets(answers []string) string {
	if list := items(answers); len(list) > 0 {
		return "- " + strings.Join(list, "\n- ")
	}
	return ""
}
