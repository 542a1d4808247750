package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/frontends/cli"
)

// transcript is a conversation as far as it is known.
type transcript struct {
	entries []*entry
	// partial is the text that no stored message holds yet.
	partial strings.Builder
	seq     int64
}

// entry is a message with the results of its calls, or else a remark of ours.
type entry struct {
	chat.Message
	calls  []toolCall
	remark string
	// drawn holds its lines at width. Whatever changes the entry resets width.
	drawn []string
	width int
}

// toolCall has no verdict while it runs.
type toolCall struct {
	model.Call
	verdict, reason string
}

// take adds an event, unless it is known. It returns the call that has just ended, if any.
func (t *transcript) take(e chat.Event) *toolCall {
	m := e.Message
	if m == nil {
		t.partial.WriteString(e.Token)
		return nil
	}
	if t.partial.Reset(); m.Seq <= t.seq {
		return nil
	}
	if t.seq = m.Seq; m.Role == model.ToolResult {
		return t.settle(m.Message)
	}
	added := &entry{Message: *m}
	for _, call := range m.Calls {
		added.calls = append(added.calls, toolCall{Call: call})
	}
	t.entries = append(t.entries, added)
	return nil
}

func (t *transcript) settle(result model.Message) *toolCall {
	var outcome struct {
		Diagnostics []envelope.Diagnostic `json:"diagnostics"`
	}
	_ = json.Unmarshal([]byte(result.Content), &outcome) // a long result is cut, and gives no reason
	for _, e := range slices.Backward(t.entries) {
		if i := slices.IndexFunc(e.calls, func(c toolCall) bool { return c.ID == result.CallID && c.verdict == "" }); i >= 0 {
			if result.Verdict != string(envelope.Succeeded) && len(outcome.Diagnostics) > 0 {
				e.calls[i].reason = outcome.Diagnostics[0].Message
			}
			e.calls[i].verdict, e.width = result.Verdict, 0
			return &e.calls[i]
		}
	}
	return nil
}

// end closes a reply: text that was never stored stays, and so does a call's lack of a result.
func (t *transcript) end(ending string) {
	if t.partial.Len() > 0 || ending != "" && (len(t.entries) == 0 || t.entries[len(t.entries)-1].Ending != ending) {
		t.entries = append(t.entries, &entry{Message: chat.Message{Message: model.Message{Content: t.partial.String()}, Ending: ending}})
		t.partial.Reset()
	}
	for _, e := range t.entries {
		for i := range e.calls {
			if e.calls[i].verdict == "" {
				e.calls[i].verdict, e.width = "no result", 0
			}
		}
	}
}

// report adds an error, with its verdict.
func (t *transcript) report(err error) {
	e := envelope.Classify(err, envelope.Failed)
	t.entries = append(t.entries, &entry{remark: string(e.Status) + ": " + e.Message})
}

// lines draws it all, with an empty line after each entry.
func (t *transcript) lines(width int) (lines []string) {
	for _, e := range t.entries {
		if e.width != width {
			e.drawn, e.width = e.draw(width), width
		}
		lines = append(append(lines, e.drawn...), "")
	}
	return append(lines, markdown(t.partial.String(), width)...)
}

func (e *entry) draw(width int) []string {
	switch {
	case e.remark != "":
		return wrap(paint(red, cli.InertLine(e.remark)), width)
	case e.Role == model.User:
		bar := paint(accent, "┃ ")
		return indent(wrap(paint(bold, inert(strings.TrimRight(e.Content, "\r\n"))), width-2), bar, bar)
	}
	lines := markdown(e.Content, width)
	for _, call := range e.calls {
		lines = append(lines, call.draw(width)...)
	}
	if e.Ending != "" {
		lines = append(lines, wrap(paint(yellow, "■ "+cli.InertLine(e.Ending)), width)...)
	}
	return lines
}

// draw puts the verdict first, where no length of a name or of arguments can push it out of sight.
func (c toolCall) draw(width int) []string {
	mark, colour := "? ", yellow
	switch envelope.Status(c.verdict) {
	case "":
		mark = "… "
	case envelope.Succeeded:
		mark, colour = "✓ ", green
	case envelope.Failed, envelope.Denied, envelope.Invalid:
		mark, colour = "✗ ", red
	}
	line := paint(colour, mark+cli.InertLine(cmp.Or(c.verdict, "running"))) + " " + cli.InertLine(c.Name) + " " + paint(faint, cli.InertLine(c.Arguments))
	if c.reason == "" {
		return []string{shorten(line, width)}
	}
	return append([]string{shorten(line, width)}, indent(wrap(paint(faint, cli.InertLine(c.reason)), width-2), "  ", "  ")...)
}
