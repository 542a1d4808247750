package modeltest

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
)

// Run checks a client against the contract. open returns one that follows a script.
func Run(t *testing.T, open func(*testing.T, Script) model.Client) {
	ask := model.Request{Model: model.Model{ID: ModelID}, Messages: []model.Message{{Role: model.User, Content: "héllo\nwide world"}}}
	always := func(a Answer) Script { return func(model.Request) Answer { return a } }
	stream := func(t *testing.T, script Script, req model.Request) (model.Turn, []string, error) {
		var tokens []string
		turn, err := open(t, script).Stream(t.Context(), req, func(token string) { tokens = append(tokens, token) })
		return turn, tokens, err
	}
	t.Run("text comes in order, with its usage", func(t *testing.T) {
		turn, tokens, err := stream(t, Echo, ask)
		is.New(t).NoErr(err)
		is.New(t).Equal(tokens, []string{"héllo\nwide ", "world"})
		is.New(t).True(turn.Content == strings.Join(tokens, "") && turn.Usage == model.Usage{Input: 1, Output: 2})
	})
	t.Run("tools, calls and results make the round trip", func(t *testing.T) {
		is, req := is.New(t), ask
		calls := []model.Call{{ID: "a", Name: "look", Arguments: `{"at":"x"}`}, {ID: "b", Name: "look", Arguments: `{}`}}
		req.System, req.Tools = "Be brief.", []model.Tool{{Name: "look", Description: "Looks", Schema: []byte(`{"type":"object"}`)}}
		turn, _, err := stream(t, always(Answer{Text: "Looking", Calls: calls}), req)
		is.NoErr(err)
		is.Equal(turn.Calls, calls)
		req.Messages = append(req.Messages, turn.Message,
			model.Message{Role: model.ToolResult, CallID: "a", Content: "one"}, model.Message{Role: model.ToolResult, CallID: "b", Content: "two"})
		seen := make(chan model.Request, 1)
		_, _, err = stream(t, func(r model.Request) Answer { seen <- r; return Answer{Text: "Done"} }, req)
		is.NoErr(err)
		got := <-seen
		is.True(got.System == req.System && len(got.Tools) == 1 && got.Tools[0].Name == "look" && len(got.Messages) == 4)
		is.Equal(got.Messages[1].Calls, calls)
		is.True(got.Messages[3].CallID == "b" && got.Messages[3].Content == "two")
	})
	t.Run("a 429 is waited out", func(t *testing.T) {
		var tries atomic.Int32
		turn, _, err := stream(t, func(model.Request) Answer { return []Answer{{Status: 429}, {Text: "ok"}}[tries.Add(1)-1] }, ask)
		is.New(t).True(err == nil && turn.Content == "ok")
	})
	t.Run("each failure has a verdict", func(t *testing.T) {
		for code, answer := range map[string]Answer{
			"provider.unavailable": {Status: 500}, model.CodeRefused: {Status: 404}, model.CodeTooLong: {TooLong: true}, "provider.no_reply": {Text: "half a", Drop: true},
		} {
			_, _, err := stream(t, always(answer), ask)
			is.New(t).Equal(envelope.CodeOf(err), code)
		}
	})
	t.Run("a stream ends with its context", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := open(t, always(Answer{Text: "wait", Hang: true})).Stream(ctx, ask, func(string) { cancel() })
		cancel()
		is.New(t).True(err != nil)
	})
	t.Run("models are listed", func(t *testing.T) {
		models, err := open(t, Echo).Models(t.Context())
		is.New(t).True(err == nil && len(models) == 1 && models[0].ID == ModelID)
	})
}
