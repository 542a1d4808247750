package tmux

import (
	"context"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/mailbox"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// everyoneStarted has one path, which exists, for every seat's terminal.
type everyoneStarted string

func (everyoneStarted) Started() []string        { return nil }
func (e everyoneStarted) Terminal(string) string { return string(e) }

// sharedMail is filled behind the herald's back.
type sharedMail struct {
	comms.Mailbox
	messages []comms.Message
	looks    int
}

func (s *sharedMail) Inbox(context.Context, comms.Query) ([]comms.Message, error) {
	s.looks++
	return s.messages, nil
}

func TestAHeraldQueuesWhatAnotherReplicaStored(t *testing.T) {
	is, mail, queue := is.New(t), new(sharedMail), mailbox.Store{Dir: t.TempDir()}
	h, arrivals := NewHerald(Transport{Store: queue, Terminals: everyoneStarted(t.TempDir())}, mail), make(chan struct{})
	h.Arrivals = func(comms.Address) <-chan struct{} { return arrivals }
	h.keepUp(t.Context(), "dev")
	h.keepUp(t.Context(), "dev")
	is.Equal(mail.looks, 1) // nothing has come

	for _, delivery := range []comms.Delivery{comms.Acknowledged, comms.Delivered} {
		mail.messages = append(mail.messages, comms.Message{Header: comms.Header{ID: envelope.NewID(), To: "dev", SentAt: time.Now(), Delivery: delivery}})
	}
	close(arrivals)
	h.keepUp(t.Context(), "dev")
	for _, m := range mail.messages {
		_, queued, err := queue.Message(t.Context(), m.ID)
		is.NoErr(err)
		is.Equal(queued, m.Delivery == comms.Delivered)
	}
}
