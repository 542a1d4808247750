// Package redact keeps credentials out of everything that mosaic prints or stores.
package redact

import (
	"fmt"
	"io"
	"strings"
)

// Mask stands in for whatever was removed.
const Mask = "[redacted]"

// Secret is a credential. It prints, logs and marshals as Mask.
type Secret string

// Reveal returns the value, for the one place that must send it.
func (s Secret) Reveal() string { return string(s) }

// Format writes Mask for every verb.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, Mask) }

// MarshalText returns Mask.
func (Secret) MarshalText() ([]byte, error) { return []byte(Mask), nil }

// FitsHeader reports whether s is printable ASCII, as an HTTP header needs.
func (s Secret) FitsHeader() bool {
	return !strings.ContainsFunc(string(s), func(c rune) bool { return c < ' ' || c > '~' })
}

// TokenRule describes what IsToken accepts.
const TokenRule = "must be the token alone: one line of ASCII, without spaces or quotes"

// IsToken reports whether s could be a bare token, and not a pasted line that holds one.
func (s Secret) IsToken() bool { return s.FitsHeader() && !strings.ContainsAny(string(s), ` '"`) }
