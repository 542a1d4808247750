//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/llm/llmtest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/agentlog"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/memory"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// useModel gives the daemon a model whose window never binds.
func (r *rig) useModel(script modeltest.Script) {
	server := llmtest.Start(script)
	proxy := fault.NewProxy(server.URL)
	r.t.Cleanup(func() { proxy.Close(); server.Close() })
	proxy.FailReads(fault.Fault{Reply: func(w http.ResponseWriter, _ *http.Request, _ []byte) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"data": [{"id": "scripted", "max_input_tokens": 100000000}]}`)
	}})
	expect(r.t, r.brokered().operator.piping(llmtest.Key).call("secret", "provider", "set", "model-anthropic", "--url", proxy.URL, "--input", "-"), envelope.Succeeded)
}

func (r *rig) say(text string, flags ...string) envelope.Raw {
	return r.brokered().operator.piping(text).call(append([]string{"conversation", "send", "--input", "-"}, flags...)...)
}

// recalls starts a conversation with a reply that follows a script. It returns "omits" if the next reply is not shown the first message.
func (r *rig) recalls(script modeltest.Script) string {
	r.useModel(func(req model.Request) modeltest.Answer {
		if req.Messages[len(req.Messages)-1].Content == "second" {
			return modeltest.Answer{Text: req.Messages[0].Content}
		}
		return script(req)
	})
	id := dataOf[chat.Reply](r.t, r.say("first")).ConversationID
	if dataOf[chat.Reply](r.t, r.say("second", "--conversation", id)).Content == "second" {
		return "omits"
	}
	return ""
}

// unknownCalls returns calls that cost nothing, since there is no such tool.
func unknownCalls(n int) (calls []model.Call) {
	for i := range n {
		calls = append(calls, model.Call{ID: fmt.Sprint("c", i), Name: "none", Arguments: "{}"})
	}
	return calls
}

func agentProbes() map[string]probe {
	return map[string]probe{
		"A model's turns in one reply": {try: func(r *rig, n int) string {
			var turns atomic.Int64
			r.useModel(func(model.Request) modeltest.Answer {
				if turns.Add(1) < int64(n) {
					return modeltest.Answer{Calls: unknownCalls(1)}
				}
				return modeltest.Answer{Text: "done"}
			})
			if reply := dataOf[chat.Reply](r.t, r.say("go")); reply.Content != "done" {
				is.New(r.t).True(strings.Contains(reply.Ending, fmt.Sprint(turns.Load(), " turns")))
				return "ending"
			}
			return ""
		}},
		"Earlier messages read for a reply": {try: func(r *rig, n int) string {
			return r.recalls(func(req model.Request) modeltest.Answer {
				if len(req.Messages) == 1 { // the question, the calls and the answer are messages too
					return modeltest.Answer{Calls: unknownCalls(n - 3)}
				}
				return modeltest.Answer{Text: "done"}
			})
		}},
		"Those messages together": {slack: 1 << 10, try: func(r *rig, n int) string { // they count as they are stored
			return r.recalls(func(model.Request) modeltest.Answer {
				return modeltest.Answer{Text: strings.Repeat(letters(1<<20-1)+" ", n>>20) + letters(n%(1<<20))}
			})
		}},
		"Words of a search of the logs": {try: func(r *rig, n int) string {
			operator, words := r.brokered().operator, numbered("w%d", n-1)
			lines := fmt.Sprintf(`[{"content": "%s wanted"}, {"content": "%[1]s other"}]`, words)
			expect(r.t, operator.piping(lines).call("log", "entry", "add", "--session", "s", "--input", "-"), envelope.Succeeded)
			res := operator.call("log", "entry", "search", words+" wanted")
			if res.Status == envelope.Succeeded {
				is.New(r.t).Equal(len(dataOf[capability.List[agentlog.Entry]](r.t, res).Items), 1) // the last word counts
			}
			return objection(res)
		}},
		"Words of a search of memory by text": {try: func(r *rig, n int) string {
			operator := r.brokered().operator
			expect(r.t, operator.piping(fmt.Sprint("needle", n)).call("memory", "insight", "create", "--input", "-"), envelope.Succeeded)
			res := operator.piping(fmt.Sprint(numbered("w%d", n-1), " needle", n)).call("memory", "insight", "search", "--input", "-")
			if len(dataOf[memory.Found](r.t, res).Items) == 0 || len(res.Diagnostics) > 0 {
				return fmt.Sprint(res.Diagnostics)
			}
			return ""
		}},
	}
}
