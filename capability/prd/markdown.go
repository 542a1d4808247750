package prd

import (
	"iter"
	"strings"
)

// line is a line of Markdown, without comments.
type line struct {
	number int
	text   string
	// literal is set in a fenced block, and on its fences.
	literal bool
}

// lines splits Markdown. If a fence or a comment is never closed, unclosed gets the line on which it opens.
func lines(text string, unclosed func(number int)) iter.Seq[line] {
	return func(yield func(line) bool) {
		var fence string
		var inComment bool
		opened := 0
		for i, text := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text), "\n") {
			if fence == "" && !inComment {
				opened = i + 1
			}
			l, trimmed := line{i + 1, strings.TrimRight(text, " \t"), true}, strings.TrimSpace(text)
			switch {
			case fence != "" && strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "":
				fence = ""
			case fence != "":
			case !inComment && fenceOf(trimmed) != "":
				fence = fenceOf(trimmed)
			default:
				l.literal = false
				l.text, inComment = uncomment(l.text, inComment)
			}
			if !yield(l) {
				return
			}
		}
		if fence != "" || inComment {
			unclosed(opened)
		}
	}
}

// fenceOf returns the fence that a line opens, or "".
func fenceOf(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	rest := strings.TrimLeft(text, text[:1])
	if strings.Contains(rest, "`") { // code within the line
		return ""
	}
	return text[:len(text)-len(rest)]
}

// uncomment drops a line's comments, and reports whether one is still open at its end.
// A comment cannot start within backticks.
func uncomment(text string, open bool) (string, bool) {
	var kept strings.Builder
	for inCode := false; ; {
		var before string
		var found bool
		if open {
			if _, text, found = strings.Cut(text, "-->"); !found {
				return strings.TrimRight(kept.String(), " \t"), true
			}
		}
		before, text, found = strings.Cut(text, "<!--")
		kept.WriteString(before)
		if !found {
			return strings.TrimRight(kept.String(), " \t"), false
		}
		if inCode = inCode != (strings.Count(before, "`")%2 == 1); inCode {
			kept.WriteString("<!--")
		}
		open = !inCode
	}
}

// heading returns a heading's level and words, or 0.
func (l line) heading() (level int, words string) {
	text := strings.TrimLeft(l.text, " ")
	words = strings.TrimLeft(text, "#")
	if l.literal || len(l.text)-len(text) > 3 || words != "" && words[0] != ' ' && words[0] != '\t' {
		return 0, ""
	}
	return len(text) - len(words), strings.Join(strings.Fields(words), " ")
}

// item returns a line's text without its bullet or number.
func (l line) item() (text string, listed bool) {
	text = strings.TrimSpace(l.text)
	i := strings.IndexAny(text, " \t")
	if i < 0 {
		return text, false
	}
	switch mark := strings.TrimLeft(text[:i], "0123456789"); {
	case i == 1 && strings.ContainsAny(mark, "-*+"), i > 1 && (mark == "." || mark == ")"):
		return strings.TrimSpace(text[i:]), true
	}
	return text, false
}

// code returns what is within the backticks that enclose all of text.
func code(text string) (inner string, ok bool) {
	ticks := text[:len(text)-len(strings.TrimLeft(text, "`"))]
	inner, ok = strings.CutSuffix(text[len(ticks):], ticks)
	return strings.TrimSpace(inner), ok && ticks != "" && !strings.Contains(inner, ticks) && strings.TrimSpace(inner) != ""
}
