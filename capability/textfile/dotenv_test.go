package textfile_test

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/textfile"
)

func TestValuesAreLiteral(t *testing.T) {
	for text, want := range map[string]string{
		"K=ab$CD1ef": "ab$CD1ef", `K="ab${X}\n"`: `ab${X}\n`, "K='a b'": "a b", "K=ab#cd": "ab#cd", "K=#ab": "#ab", `K="ab #cd"`: "ab #cd",
		"K=ab #note": "ab", `K="ab" # "note"`: "ab", "K=a=b==": "a=b==", `K="a"b"`: `a"b`, "K=": "", "K=old\nK=new": "new",
		"\ufeff# note\r\n\r\n  export\tk = v  \r\n": "v", "A=1\rK=v\r": "v", "\xff\xfeK\x00=\x00v\x00": "v",
	} {
		values, err := textfile.Dotenv([]byte(text))
		if err != nil || values["K"].Reveal() != want {
			t.Errorf("%q: got %q, %v; want %q", text, values["K"].Reveal(), err, want)
		}
	}
}

func TestErrorsGiveTheLineAndNotItsText(t *testing.T) {
	for _, text := range []string{"\nCANARY", "\nK=\"CANARY", "\ntwo CANARY=x"} {
		_, err := textfile.Dotenv([]byte(text))
		is.New(t).True(err != nil && strings.HasPrefix(err.Error(), "line 2 ") && !strings.Contains(err.Error(), "CANARY"))
	}
}

func FuzzDotenv(f *testing.F) {
	f.Add("ab$c#d")
	f.Add("K='\xff")
	f.Fuzz(func(t *testing.T, value string) {
		_, _ = textfile.Dotenv([]byte(value)) // anything may be refused, but nothing may panic
		if strings.ContainsAny(value, "'\r\n") || strings.ToValidUTF8(value, "") != value {
			return
		}
		if values, err := textfile.Dotenv([]byte("K='" + value + "'\n")); err != nil || values["K"].Reveal() != value {
			t.Fatalf("%q came back as %q, %v", value, values["K"].Reveal(), err)
		}
	})
}
