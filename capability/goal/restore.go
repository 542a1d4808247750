package goal

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/redact"
)

const tainted = "A stored goal in this session holds what looks like a credential, and Pi's entries cannot be erased. " +
	"Goals are off here: delete this session's file, replace the credential, and set the goal in a new session."

// restore rebuilds the state from the active branch. It starts no run.
func (s *step) restore() {
	s.Memory = Memory{}
	for _, entry := range append(s.event.Entries, s.event.Current) {
		if s.holdsCredential(entry) {
			s.Memory.Tainted, s.Warning = true, tainted
			return
		}
	}
	if len(s.event.Current) == 0 {
		return
	}
	var state State
	if json.Unmarshal(s.event.Current, &state) != nil || !state.sound() {
		s.Warning = "This branch's stored goal is not in a form that this mosaic reads, so it is ignored; set it again with /goal set."
		return
	}
	if s.Memory.State = state; state.Phase.running() {
		s.Notice = state.describe() + "\nIt goes on after your next message, or with /goal resume."
	}
}

func (s State) sound() bool {
	known := s.Phase.open() || s.Phase == Achieved || s.Phase == Cancelled
	return s.SchemaVersion == SchemaVersion && known && s.Goal != "" && s.Turns >= 0 && s.MaxTurns >= 1 && s.MaxTurns <= mostTurns
}

// holdsCredential looks at every string of an entry of any shape, alone and after its key.
func (s *step) holdsCredential(entry jsontext.Value) bool {
	dec := jsontext.NewDecoder(bytes.NewBuffer(entry), jsontext.AllowInvalidUTF8(true))
	for token, err := dec.ReadToken(); err == nil; token, err = dec.ReadToken() {
		if token.Kind() != '"' {
			continue
		}
		if text := token.String(); s.mask(text) != text {
			return true
		} else if pair := dec.StackPointer().LastToken() + "=" + text; s.mask(pair) != pair {
			return true
		}
	}
	return false
}

func (s *step) mask(text string) string { return redact.Patterns(s.secrets.Text(text)) }

// clean makes text fit to store and show. One mask can complete another pattern, and what
// is stored must not look like a credential later, so it masks until nothing changes.
func (s *step) clean(text string) string {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return -1
		}
		return r
	}, text))
	for range 8 {
		masked := s.mask(text)
		if masked == text {
			return text
		}
		text = masked
	}
	return redact.Mask
}
