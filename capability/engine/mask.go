package engine

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
)

const (
	maxMessage = 2000
	maxQuote   = 300
	// echoWindow is how many bytes in a row make a quote an echo of private input.
	echoWindow = 12
)

// clean makes text fit for a diagnostic or the trail. It masks before it cuts, since
// half a secret would not be recognised.
func (c *call) clean(text string) string { return cut(c.mask(text), maxMessage) }

func (c *call) mask(text string) string { return redact.Patterns(c.Masker.Text(text)) }

func cut(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// quote returns the clause that repeats a provider's words, or "" if they are unfit.
func (c *call) quote(words string) string {
	words = cut(c.mask(strings.TrimSpace(words)), maxQuote)
	if words == "" || c.echoesInput(words) {
		return ""
	}
	return " (the provider said " + strconv.Quote(words) + ")"
}

func (c *call) echoesInput(words string) bool {
	if c.bound == nil {
		return false
	}
	for _, raw := range c.bound.Input {
		if text, err := jsontext.AppendUnquote(nil, raw); err == nil {
			raw = bytes.TrimSpace(text)
		}
		window := min(echoWindow, len(raw))
		for i := 0; window > 0 && i+window <= len(words); i++ {
			if bytes.Contains(raw, []byte(words[i:i+window])) {
				return true
			}
		}
	}
	return false
}

// scalars masks the text among a target or arguments.
func (c *call) scalars(values envelope.Scalars) envelope.Scalars {
	masked := make(envelope.Scalars, len(values))
	for name, value := range values {
		if text, ok := value.(string); ok {
			value = c.mask(text)
		}
		masked[name] = value
	}
	return masked
}
