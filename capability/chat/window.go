package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
)

const (
	// usualWindow is assumed of a model whose provider does not tell, in tokens.
	usualWindow = 128_000
	// bytesPerToken errs on the low side, for code and for other scripts than Latin.
	bytesPerToken = 3
	// omitted stands for a tool's result that no longer fits.
	omitted = "(left out for lack of room; call the tool again if you need it)"
)

// roomIn returns how many bytes of messages go with a request, leaving a quarter of the window for the answer.
func roomIn(req model.Request) int {
	room := cmp.Or(req.Model.Window, usualWindow)*bytesPerToken*3/4 - len(req.System)
	for _, tool := range req.Tools {
		room -= len(tool.Description) + len(tool.Schema)
	}
	return room
}

func size(messages []model.Message) (bytes int) {
	for _, m := range messages {
		bytes += 16 + len(m.Content)
		for _, call := range m.Calls {
			bytes += 16 + len(call.Arguments)
		}
	}
	return bytes
}

// fit returns the end of a history that has room: whole exchanges, each from a user's message
// on. The last is always there, if need be without its earlier results.
func fit(history []model.Message, room int) []model.Message {
	history = mend(history)
	start, used := len(history), 0
	for i := range slices.Backward(history) {
		if used += size(history[i : i+1]); used > room && start < len(history) {
			break
		}
		if history[i].Role == model.User {
			start = i
		}
	}
	kept := history[start:]
	for i, over := 0, size(kept)-room; i < len(kept) && over > 0; i++ {
		if m := &kept[i]; m.Role == model.ToolResult && len(m.Content) > len(omitted) {
			over, m.Content = over-len(m.Content)+len(omitted), omitted
		}
	}
	return kept
}

// mend returns a copy that providers accept: it has no empty message, and every call has a result.
func mend(history []model.Message) (mended []model.Message) {
	for i, m := range history {
		if m.Role == model.ToolResult || m.Role == model.Assistant && strings.TrimSpace(m.Content) == "" && len(m.Calls) == 0 {
			continue
		}
		mended = append(mended, m)
		for n, call := range m.Calls {
			result := model.Message{
				Role: model.ToolResult, CallID: call.ID, Verdict: string(envelope.Uncertain),
				Content: "mosaicd ended during this call, so it may have taken effect; check before you repeat it",
			}
			if at := i + 1 + n; at < len(history) && history[at].Role == model.ToolResult && history[at].CallID == call.ID {
				result = history[at]
			}
			mended = append(mended, result)
		}
	}
	return mended
}
