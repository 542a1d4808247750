package matrix

import (
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/comms"
)

func TestTheLargestMessageFitsAnEvent(t *testing.T) {
	long, body := strings.Repeat("a", 64), strings.Repeat("\x01", partSize)
	m := comms.Message{Body: body, Header: comms.Header{
		ID: long, From: comms.Address(long), To: comms.Address(long), SentAt: time.Now(), Subject: strings.Repeat("😀", 200), ReplyTo: long, CorrelationID: long + long,
	}}
	data, err := json.Marshal(messageContent(m, long, strings.Fields(strings.Repeat(long+" ", maxParts-1)), []byte(body)))
	is.New(t).NoErr(err)
	is.New(t).True(len(data) < 65_536-2_000) // the homeserver adds hashes and signatures
}

// What a payload names becomes part of a file's name.
func FuzzPayload(f *testing.F) {
	f.Add(`{"org.mosaicstack.comms": {"version": 1, "id": "a1", "from": "a@b", "to": "c@d", "sentAt": "2026-08-27T00:45:09Z", "text": "aGk="}}`)
	f.Add(`{"org.mosaicstack.comms": {"version": 1, "id": "a1", "from": "a@b", "to": "../c", "sentAt": "2026-08-27T00:45:09Z", "text": "aGk="}}`)
	f.Fuzz(func(t *testing.T, content string) {
		if p, _ := (event{Type: messageEvent, Content: []byte(content)}).payload(); p != nil {
			is.New(t).True(!strings.ContainsAny(p.ID+string(p.From)+string(p.To), "./\x00"))
		}
	})
}
