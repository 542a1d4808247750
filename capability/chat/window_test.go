package chat

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/model"
)

// history makes a conversation in which crashes have lost some results, and whose start may be cut off.
func history(random *rand.Rand) (messages []model.Message) {
	text := func() string { return strings.Repeat("x", random.IntN(300)) }
	for range 1 + random.IntN(8) {
		messages = append(messages, model.Message{Role: model.User, Content: "q" + text()})
		for range random.IntN(3) {
			turn := model.Message{Role: model.Assistant, Content: strings.Repeat("a", random.IntN(2))}
			for n := range random.IntN(3) {
				turn.Calls = append(turn.Calls, model.Call{ID: fmt.Sprint(len(messages), "-", n)})
			}
			messages = append(messages, turn)
			for _, call := range turn.Calls[:random.IntN(len(turn.Calls)+1)] {
				messages = append(messages, model.Message{Role: model.ToolResult, CallID: call.ID, Content: text()})
			}
		}
	}
	return append(messages[random.IntN(len(messages)):], model.Message{Role: model.User, Content: "the question"})
}

func TestWhatFitsIsWellFormed(t *testing.T) {
	is, random := is.New(t), rand.New(rand.NewPCG(9, 3))
	for range 2000 {
		room := 50 + random.IntN(3000)
		kept := fit(history(random), room)
		is.True(kept[0].Role == model.User && kept[len(kept)-1].Content == "the question" && size(kept) <= room)
		var open []model.Call
		for _, m := range kept {
			if m.Role == model.ToolResult {
				is.Equal(m.CallID, open[0].ID)
				open = open[1:]
				continue
			}
			is.True(len(open) == 0 && (m.Content != "" || len(m.Calls) > 0))
			open = m.Calls
		}
	}
}
