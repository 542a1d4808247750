package ci

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/redact"
)

func TestExcerpt(t *testing.T) {
	const key = "-----BEGIN PRIVATE KEY-----\nAAAA\nBBBB\n-----END PRIVATE KEY-----\n"
	var known redact.Masker
	known.Add("the-seats-token")
	for _, c := range []struct {
		name, log string
		lines     int
		want      string
		truncated bool
	}{
		{"nothing", "", 5, "", false},
		{"all of a short log", "a\r\n\nb", 3, "a\n\nb\n", false},
		{"the end of a long one", "a\nb\nc\n", 2, "b\nc\n", true},
		{"colours and titles", "\x1b]0;title\x07\x1b[1;31mred\x1b[0m\x1b[K\n", 1, "red\n", false},
		{"a colour inside a secret", "the-seats\x1b[0m-token\n", 1, "[redacted]\n", false},
		{"a cut inside a key", "before\n" + key + "after\n", 2, "[redacted]\nafter\n", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, _, truncated := excerpt(c.log, c.lines, &known)
			is.New(t).Equal(got, c.want)
			is.New(t).Equal(truncated, c.truncated)
		})
	}
}

func TestOneEndlessLineIsCut(t *testing.T) {
	got, lines, truncated := excerpt(strings.Repeat("é", maxExcerpt), 10, new(redact.Masker))
	is.New(t).True(len(got) <= maxExcerpt && utf8.ValidString(got) && lines == 1 && truncated)
}

func FuzzExcerptIsPlainAndBounded(f *testing.F) {
	f.Add("a\n\x1b[31mb\x1b\x1b]8;;x\n\xff", uint8(2))
	f.Fuzz(func(t *testing.T, log string, n uint8) {
		got, _, _ := excerpt(log, int(n)+1, new(redact.Masker))
		is.New(t).True(!strings.Contains(got, "\x1b") && utf8.ValidString(got) && strings.Count(got, "\n") <= int(n)+1)
	})
}
