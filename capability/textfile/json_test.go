package textfile_test

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/mosaicstack/mosaic/capability/textfile"
)

// However a file is saved, it has the same value or the same fault.
func FuzzJSONIsTheSameHoweverItIsSaved(f *testing.F) {
	for _, seed := range []string{"{\n\"a\": [1, \"é\"]\n}\n", "{\"a\": 1,\n\"a\": 2}", strings.Repeat("[", 70), "\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.HasPrefix(text, "\uFEFF") {
			return
		}
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		var want any
		wantErr := textfile.JSON([]byte(text), &want)
		for _, saved := range []string{"\uFEFF" + text, wide, strings.ReplaceAll(text, "\n", "\r\n")} {
			var got any
			if err := textfile.JSON([]byte(saved), &got); (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
				t.Fatalf("%q gives %v, %v; %q gives %v, %v", text, want, wantErr, saved, got, err)
			}
		}
	})
}
