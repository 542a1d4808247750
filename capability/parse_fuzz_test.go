package capability

import (
	"strings"
	"testing"
	"time"
)

// What is read must be read again from its canonical spelling, since that is what goes on the wire.
func FuzzTimes(f *testing.F) {
	for _, seed := range []string{"7D", " 90s", "2027-1-2 15:04:05 +0130", "2 jan 2027", "0000-01-01T00:00+01:00", "9999-12-31T23:59-01:00"} {
		f.Add(seed)
	}
	now := time.Date(2027, 1, 31, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := parseDuration(text); err == nil {
			if again, err := parseDuration(d.String()); d < 0 || err != nil || again != d {
				t.Fatalf("%q is %s, and then %s: %v", text, d, again, err)
			}
		}
		if at, err := parseTime(text, now); err == nil {
			if again, err := parseTime(at.Format(time.RFC3339Nano), now); err != nil || !again.Equal(at) {
				t.Fatalf("%q is %s, and then %s: %v", text, at, again, err)
			}
		}
	})
}

// The store puts these words between quotes in a search expression.
func FuzzWordsHoldNoSyntax(f *testing.F) {
	f.Add(`"a" OR b* 'c':d \ é-ß`)
	f.Fuzz(func(t *testing.T, text string) {
		words := WordsOf(text).List
		for _, word := range words {
			if word == "" || len(words) > MaxWords || strings.ContainsAny(word, "\"'\\*:&|()! \x00") || !strings.Contains(text, word) {
				t.Fatalf("%q gives %q", text, words)
			}
		}
	})
}
