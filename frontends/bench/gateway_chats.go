package main

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gorilla/websocket"

	"github.com/mosaicstack/mosaic/adapter/llm/llmtest"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/capability/secret"
)

const chats, wordsEach = 1000, 100

// streamingChats has a thousand Socket.IO clients each hear a reply of its own, all at once.
func streamingChats(b *bench) {
	var arrived sync.WaitGroup
	arrived.Add(chats)
	g := b.startGateway()
	g.useModel(func(req model.Request) modeltest.Answer {
		arrived.Done()
		arrived.Wait() // so that every stream is open before any ends
		answer := modeltest.Echo(req)
		answer.Pause = 50 * time.Millisecond
		return answer
	})
	url, whole := g.URL(), new(atomic.Int64)
	var wg sync.WaitGroup
	for chat := range chats {
		wg.Go(func() {
			var text strings.Builder
			for word := range wordsEach {
				fmt.Fprint(&text, " ", chat, "-", word)
			}
			if sent := text.String()[1:]; g.converse(url, sent) == sent {
				whole.Add(1)
			}
		})
	}
	wg.Wait()
	report("streaming chats with every token in order", figure{float64(whole.Load()), "chats"}, "those sent", figure{chats, "chats"}, atLeast(1))
	report("peak memory with all of them open", peakMemory(b, g.Process.Pid), "the limit", figure{300, "MiB"}, atMost(1))
	b.Must(g.Stop())
}

func (g gateway) useModel(script modeltest.Script) {
	server := llmtest.Start(script)
	g.Cleanup(server.Close)
	operate(g, secret.Set, secret.SetInput{NameInput: secret.NameInput{Name: "model-local"}, URL: server.URL + "/v1", Secret: llmtest.Key})
}

// converse sends a message over a WebSocket, and returns the tokens of the reply.
func (g gateway) converse(url, content string) (heard string) {
	conn, res, err := websocket.DefaultDialer.DialContext(g.ctx, "ws"+url[len("http"):]+"/socket.io/?EIO=4&transport=websocket", g.visitor(url, g.token).header)
	g.Must(err)
	defer conn.Close()
	defer res.Body.Close()
	for {
		_, frame, err := conn.ReadMessage()
		g.Must(err)
		packet, answer := string(frame), ""
		token, isToken := strings.CutPrefix(packet, `42/chat,["token",`)
		switch {
		case isToken:
			var event struct {
				Token string `json:"token"`
			}
			g.Must(json.Unmarshal([]byte(strings.TrimSuffix(token, "]")), &event))
			heard += event.Token
		case strings.HasPrefix(packet, "0"):
			answer = "40/chat,"
		case strings.HasPrefix(packet, "40/chat"):
			answer = `42/chat,["message",{"content":"` + content + `"}]`
		case packet == "2":
			answer = "3"
		case strings.HasPrefix(packet, `42/chat,["end"`):
			return heard
		case !strings.HasPrefix(packet, `42/chat,["start"`):
			g.Fatalf("a chat got %s", packet)
		}
		if answer != "" {
			g.Must(conn.WriteMessage(websocket.TextMessage, []byte(answer)))
		}
	}
}
