package redact

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// minSecret is the shortest value worth hiding: masking "a" would only garble text.
const minSecret = 4

// Masker removes known secrets from text. The zero value is ready, and it is safe
// for concurrent use.
type Masker struct {
	mu    sync.Mutex
	forms []string // longest first, so that no secret leaves a tail of another
}

// Add makes m hide s, in its plain, URL-escaped and base64 spellings.
func (m *Masker) Add(s Secret) {
	if len(s) < minSecret {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	forms := append(slices.Clone(m.forms), s.Reveal(), url.QueryEscape(s.Reveal()), base64.RawStdEncoding.EncodeToString([]byte(s)))
	slices.SortStableFunc(forms, func(a, b string) int { return len(b) - len(a) })
	m.forms = slices.Compact(forms)
}

func (m *Masker) known() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.forms
}

// Text masks the known secrets in s.
func (m *Masker) Text(s string) string {
	for _, form := range m.known() {
		s = strings.ReplaceAll(s, form, Mask)
	}
	return s
}

// JSON masks the known secrets inside the strings of doc, which must be valid JSON
// with minimal escaping, as the json package writes it.
func (m *Masker) JSON(doc jsontext.Value) jsontext.Value {
	present := func(form string) bool {
		quoted, _ := jsontext.AppendQuote(nil, form)
		return bytes.Contains(doc, quoted[1:len(quoted)-1])
	}
	if !slices.ContainsFunc(m.known(), present) {
		return doc
	}
	var out bytes.Buffer
	dec := jsontext.NewDecoder(bytes.NewReader(doc))
	enc := jsontext.NewEncoder(&out, jsontext.AllowDuplicateNames(true))
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return bytes.TrimSpace(out.Bytes())
		}
		if token.Kind() == '"' {
			token = jsontext.String(m.Text(token.String()))
		}
		_ = enc.WriteToken(token) // the decoder has just accepted this sequence
	}
}
