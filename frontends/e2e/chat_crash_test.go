//go:build e2e

package e2e

import (
	"syscall"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
)

func TestAMessageSentAgainAfterACrashIsFoundAndSettled(t *testing.T) {
	t.Parallel()
	is, d := is.New(t), deploy(t, nil)
	d.addModels()
	send := func(text string, flags ...string) *process {
		return d.operator.piping(text).start(append([]string{"conversation", "send", "--input", "-", "--format", "json"}, flags...)...)
	}
	id := dataOf[chat.Reply](t, send("hello").result()).ConversationID
	stored := func() int {
		return len(dataOf[capability.List[chat.Message]](t, d.operator.call("conversation", "messages", id)).Items)
	}
	first := send("hang on", "--conversation", id)
	waitUntil(t, func() string { return "the message to be stored" }, func() bool { return stored() == 3 })
	_ = d.Signal(syscall.SIGKILL)
	expect(t, first.result(), envelope.Uncertain)
	is.NoErr(d.Start(t.Context()))

	expect(t, send("hang on", "--conversation", id).result(), envelope.Failed, "chat.interrupted")
	is.Equal(stored(), 3)
	is.Equal(len(dataOf[capability.List[operation.Operation]](t, d.operator.call("operation", "list", "--unresolved")).Items), 0)
	is.Equal(dataOf[chat.Reply](t, send("go on", "--conversation", id).result()).Content, "go on")
}
