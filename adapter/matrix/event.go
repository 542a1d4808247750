package matrix

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
)

// The types of event. Only a message is shown by chat clients.
const (
	messageEvent = "m.room.message"
	partEvent    = "org.mosaicstack.part"
	ackEvent     = "org.mosaicstack.ack"
	seatEvent    = "org.mosaicstack.seat"
)

const (
	formatVersion = 1
	// partSize is the most text in one event. In base64 it leaves room within the 65,536
	// bytes that an event may have.
	partSize = 40 << 10
	maxParts = capability.MaxText/partSize + 1
)

// event is an entry of a room's timeline.
type event struct {
	ID      string         `json:"event_id"`
	Type    string         `json:"type"`
	Content jsontext.Value `json:"content"`
}

func (e *event) wellFormed() bool { return e.ID != "" }

// content is what mosaic puts in an event. Kind and Body are for people.
type content struct {
	Kind    string   `json:"msgtype,omitzero"`
	Body    string   `json:"body,omitzero"`
	Payload *payload `json:"org.mosaicstack.comms"`
}

// payload has the fields of every type of event. Addresses have their sites.
type payload struct {
	Version       int           `json:"version"`
	ID            string        `json:"id,omitzero"`
	From          comms.Address `json:"from,omitzero"`
	To            comms.Address `json:"to,omitzero"`
	SentAt        time.Time     `json:"sentAt,omitzero"`
	Subject       string        `json:"subject,omitzero"`
	ReplyTo       string        `json:"replyTo,omitzero"`
	CorrelationID string        `json:"correlationId,omitzero"`
	// Parts names the events that hold the start of a long body, and Text is its end.
	Parts []string `json:"parts,omitzero"`
	Text  []byte   `json:"text,omitzero"`
}

func wrap(p payload) content {
	p.Version = formatVersion
	return content{Payload: &p}
}

// messageContent returns the event for a message that was written at site.
func messageContent(m comms.Message, site string, parts []string, end []byte) content {
	const shown = 500
	c := wrap(payload{
		ID: m.ID, From: m.From.At(site), To: m.To.At(site), SentAt: m.SentAt,
		Subject: m.Subject, ReplyTo: m.ReplyTo, CorrelationID: m.CorrelationID, Parts: parts, Text: end,
	})
	c.Kind = "m.text"
	c.Body = fmt.Sprintf("%s to %s: %s\n%.*s", c.Payload.From, c.Payload.To, m.Subject, shown, strings.ReplaceAll(m.Body, "\x00", ""))
	return c
}

var errShape = errors.New("is not in mosaic's format")

// payload returns what mosaic put in e, or nil if it is someone's chat or was redacted.
func (e event) payload() (*payload, error) {
	var c struct {
		Payload *payload `json:"org.mosaicstack.comms"`
	}
	switch err := json.Unmarshal(e.Content, &c, lenient); {
	case err != nil:
		return nil, errShape
	case c.Payload == nil:
		return nil, nil
	case c.Payload.Version != formatVersion:
		return nil, errors.New("has a format that this mosaic does not know")
	case !c.Payload.fits(e.Type):
		return nil, errShape
	}
	return c.Payload, nil
}

// fits reports whether p has what its type of event needs, in canonical form.
func (p *payload) fits(kind string) bool {
	canonical := func(a comms.Address) bool {
		parsed, ok := comms.ParseAddress(string(a))
		return ok && parsed == a
	}
	validID := comms.ValidID(p.ID) && p.ID == strings.ToLower(p.ID)
	switch kind {
	case messageEvent:
		return validID && canonical(p.From) && canonical(p.To) && !p.SentAt.IsZero() && len(p.Parts) < maxParts && len(p.Text) > 0
	case ackEvent:
		return validID
	case seatEvent:
		return canonical(p.From)
	}
	return true
}
