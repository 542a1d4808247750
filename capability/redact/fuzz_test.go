package redact_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/redact"
)

func FuzzAKnownSecretNeverStays(f *testing.F) {
	f.Add("a \"", "se\\c\nret", "\u2028")
	f.Add("ab", "abab", "ab")
	f.Fuzz(func(t *testing.T, before, secret, after string) {
		text := before + secret + after
		// One that shares a character with the mask could be made up of it again.
		if len(secret) < 4 || !utf8.ValidString(text) || !utf8.ValidString(secret) || strings.ContainsAny(secret, redact.Mask) {
			return
		}
		var m redact.Masker
		m.Add(redact.Secret(secret))
		document, _ := json.Marshal([]string{text})
		var masked []string
		if err := json.Unmarshal(m.JSON(document), &masked); err != nil || masked[0] != m.Text(text) || strings.Contains(masked[0], secret) {
			t.Fatalf("%q in %q gives %q: %v", secret, text, masked, err)
		}
	})
}

func FuzzPatternsFindAKeyOnAnyLine(f *testing.F) {
	f.Add("token: \xff", "-----END")
	f.Fuzz(func(t *testing.T, before, after string) {
		const key = "0123456789abcdefghijklmn"
		if got := redact.Patterns(before + "\nsk-" + key + "\n" + after); strings.Count(got, key) > strings.Count(before+"\n"+after, key) {
			t.Fatalf("it stays in %q", got)
		}
	})
}
