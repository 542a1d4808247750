package comms

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Delivery says how far a message has got.
type Delivery string

// The states of delivery.
const (
	// Queued means that the message is stored, and goes on as soon as it can.
	Queued Delivery = "queued"
	// Unconfirmed means that it may have reached the recipient. It is never sent again.
	Unconfirmed Delivery = "unconfirmed"
	// Delivered means that it is where the recipient reads.
	Delivered Delivery = "delivered"
	// Acknowledged means that the recipient has said that it read it.
	Acknowledged Delivery = "acknowledged"
)

// Deliveries lists the states in the order in which a message can pass through them.
func Deliveries() []Delivery { return []Delivery{Queued, Unconfirmed, Delivered, Acknowledged} }

// Before reports whether d comes earlier than other.
func (d Delivery) Before(other Delivery) bool {
	return slices.Index(Deliveries(), d) < slices.Index(Deliveries(), other)
}

// Trust says how a message's sender is known.
type Trust string

// The levels of trust.
const (
	// Verified means that this site's mosaicd saw the sender's connection.
	Verified Trust = "verified"
	// Asserted means that the name is the sender's own word, or another site's.
	Asserted Trust = "asserted"
)

// Header is a message without its text.
type Header struct {
	ID            string    `json:"id" view:"column"`
	From          Address   `json:"from" view:"column"`
	SenderTrust   Trust     `json:"senderTrust" view:"column"`
	To            Address   `json:"to"`
	SentAt        time.Time `json:"sentAt" view:"column"`
	Delivery      Delivery  `json:"delivery" view:"column"`
	Subject       string    `json:"subject" view:"flex"`
	ReplyTo       string    `json:"replyTo,omitzero"`
	CorrelationID string    `json:"correlationId,omitzero" view:"-"`
}

// Message is a whole message.
type Message struct {
	Header
	Body string `json:"body" view:"block"`
}

// Summary is a message as a list shows it.
type Summary struct {
	Header
	// Preview is the start of the text, on one line.
	Preview string `json:"preview" view:"flex"`
}

// Receipt says what became of a message.
type Receipt struct {
	ID         string   `json:"id"`
	From       Address  `json:"from"`
	To         Address  `json:"to"`
	Delivery   Delivery `json:"delivery"`
	BodyDigest string   `json:"bodyDigest"`
}

// NewID returns the id for a new message. All of it is random, since sites choose ids
// without asking each other.
func NewID() string {
	var b [8]byte
	_, _ = rand.Read(b[:]) // never fails
	return hex.EncodeToString(b[:])
}

// Compare orders messages, the oldest first.
func Compare(a, b Message) int { return cmp.Or(a.SentAt.Compare(b.SentAt), cmp.Compare(a.ID, b.ID)) }

// Printable reports whether text is one line with nothing in it that a terminal acts on.
func Printable(text string) bool { return !strings.ContainsFunc(text, unprintable) }

func unprintable(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

func (m Message) receipt() Receipt {
	return Receipt{m.ID, m.From, m.To, m.Delivery, envelope.Digest(m.Body)}
}

func (m Message) summary() Summary {
	const length = 80
	start := strings.ToValidUTF8(m.Body[:min(len(m.Body), Query{Brief: true}.BodyBytes())], "")
	preview := []rune(strings.Join(strings.Fields(start), " "))
	if len(preview) > length {
		preview = append(preview[:length-1], '…')
	}
	return Summary{m.Header, string(preview)}
}

// maxSubject is the most characters of a subject.
const maxSubject = 200

// ReceivedAt returns a header that came from elsewhere as a site keeps it. Its optional
// fields are brought within the rules that MessageSend applies.
func (h Header) ReceivedAt(site string) Header {
	h.From, h.To, h.SentAt = h.From.Within(site), h.To.Within(site), h.SentAt.UTC()
	subject := []rune(strings.TrimSpace(strings.Join(strings.FieldsFunc(h.Subject, unprintable), " ")))
	h.Subject = string(subject[:min(len(subject), maxSubject)])
	if canonicalID("", &h.ReplyTo) != nil {
		h.ReplyTo = ""
	}
	if !envelope.ValidID(h.CorrelationID) {
		h.CorrelationID = ""
	}
	return h
}
