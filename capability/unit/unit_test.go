package unit_test

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/unit"
)

func TestCommand(t *testing.T) {
	is.New(t).Equal(unit.Command("/a b/50%", "%h", unit.Literal("%h$X"), `say "hi"`, "", ";", "a\nb"), `"/a b/50%%" %h %%h$$X "say \"hi\"" "" ";" "a\nb"`)
}

func TestSplit(t *testing.T) {
	words, ok := unit.Split(` a  'b "c"'	"" --x="y z"`)
	is.New(t).True(ok)
	is.New(t).Equal(words, []string{"a", `b "c"`, "", "--x=y z"})
	for _, command := range []string{`a\ b`, `a "b`, `a ; b`} {
		_, ok := unit.Split(command)
		is.New(t).True(!ok)
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(`a 'b c' "d;"`)
	f.Fuzz(func(t *testing.T, command string) {
		words, ok := unit.Split(command)
		if joined := unit.Join(words...); ok && !strings.Contains(joined, `\`) {
			again, _ := unit.Split(joined)
			is.New(t).Equal(again, words)
		}
	})
}
