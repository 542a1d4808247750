package ci

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mosaicstack/mosaic/capability/redact"
)

const (
	// maxExcerpt bounds one step's log, in bytes.
	maxExcerpt = 1 << 20
	// margin is how much before an excerpt is masked with it, so that a secret that the
	// cut runs through, such as a private key, is still known by its start.
	margin = 64 << 10
)

// escapes matches what a terminal would obey: colours, cursor moves and titles.
var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])?`)
})

// excerpt returns a log's last lines as plain, masked text, and how many it has in all.
// Escapes go first, since a colour in the middle of a secret would hide it from the masks.
func excerpt(log string, lines int, known *redact.Masker) (text string, total int, truncated bool) {
	if log != "" && !strings.HasSuffix(log, "\n") {
		log += "\n"
	}
	from := max(tailStart(log, lines)-margin, 0)
	if text = log[from:]; strings.Contains(text, "\x1b") {
		text = escapes().ReplaceAllString(text, "")
	}
	text = redact.Patterns(known.Text(strings.ReplaceAll(text, "\r\n", "\n")))
	if text != "" && !strings.HasSuffix(text, "\n") { // a mask ran to the end
		text += "\n"
	}
	start := tailStart(text, lines)
	return strings.ToValidUTF8(text[start:], "?"), strings.Count(log, "\n"), from > 0 || start > 0
}

// tailStart returns where the last lines of text begin, within maxExcerpt of its end.
func tailStart(text string, lines int) int {
	start := len(text)
	for ; lines > 0 && start > 0; lines-- {
		start = strings.LastIndexByte(text[:start-1], '\n') + 1
	}
	if cut := len(text) - maxExcerpt; start < cut {
		for start = cut; start < cut+utf8.UTFMax-1 && !utf8.RuneStart(text[start]); {
			start++
		}
	}
	return start
}
