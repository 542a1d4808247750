package tmux

import (
	"fmt"
	"strings"

	"github.com/mosaicstack/mosaic/capability/comms"
)

// maxInline is the most bytes of subject and body that are typed. Agents fold a longer
// paste out of sight, where its echo cannot be checked.
const maxInline = 500

// line is all that a pane ever gets of a message: one line, with no control character.
//
// Its head is a syntax error in every common shell, so it does nothing even if a program
// exits without reading it and a shell finds it. Its own head and tail also keep an agent
// from taking the sender's first or last character for a command or a completion.
type line struct {
	head, middle, tail string
}

func newLine(m comms.Message) line {
	l := line{head: "(mosaic) message " + m.ID, middle: fmt.Sprintf(" from %s (%s)", m.From, m.SenderTrust)}
	if m.ReplyTo != "" {
		l.middle += " in reply to " + m.ReplyTo
	}
	room := maxInline
	if m.Subject != "" && len(m.Subject) <= room && comms.Printable(m.Subject) {
		l.middle, room = l.middle+": "+m.Subject, room-len(m.Subject)
	}
	if body := strings.TrimSpace(m.Body); len(body) <= room && comms.Printable(body) {
		l.middle, l.tail = l.middle+": "+body, " [once read: mosaic comms message ack "+m.ID+"]"
	} else {
		l.tail = " [to read it: mosaic comms message view " + m.ID + "]"
	}
	return l
}

func (l line) String() string { return l.head + l.middle + l.tail }

// endsAtCursor reports whether the text up to the end of the cursor's row ends as l does.
func (l line) endsAtCursor(s screen) bool {
	return strings.HasSuffix(squeeze(s.text(0, s.y+1)), squeeze(l.tail))
}
