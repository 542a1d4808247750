package capability

import (
	"strings"
	"unicode"
)

// MaxWords is the most words of a query that count.
const MaxWords = 32

// Words is a full-text query. It holds letters and digits alone, so no engine's syntax can hide in it.
type Words struct {
	List []string
	// Any asks for one of the words, not for all.
	Any bool
	// Cut says that the text had more than MaxWords.
	Cut bool
}

// WordsOf returns the words in a text.
func WordsOf(text string) Words {
	list := strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !unicode.IsMark(c) })
	return Words{List: list[:min(len(list), MaxWords)], Cut: len(list) > MaxWords}
}
