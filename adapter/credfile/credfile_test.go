package credfile_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/credfile"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

func TestValuesAreLiteral(t *testing.T) {
	for text, want := range map[string]string{
		"K=ab$CD1ef": "ab$CD1ef", `K="ab${X}\n"`: `ab${X}\n`, "K='a b'": "a b", "K=ab#cd": "ab#cd", "K=#ab": "#ab", `K="ab #cd"`: "ab #cd",
		"K=ab #note": "ab", `K="ab" # "note"`: "ab", "K=a=b==": "a=b==", `K="a"b"`: `a"b`, "K=": "", "K=old\nK=new": "new",
		"\ufeff# note\r\n\r\n  export\tk = v  \r\n": "v", "A=1\rK=v\r": "v", "\xff\xfeK\x00=\x00v\x00": "v",
	} {
		values, err := credfile.Parse([]byte(text))
		if err != nil || values["K"].Reveal() != want {
			t.Errorf("%q: got %q, %v; want %q", text, values["K"].Reveal(), err, want)
		}
	}
}

func TestErrorsGiveTheLineAndNotItsText(t *testing.T) {
	for _, text := range []string{"\nCANARY", "\nK=\"CANARY", "\ntwo CANARY=x"} {
		_, err := credfile.Parse([]byte(text))
		is.New(t).True(err != nil && strings.HasPrefix(err.Error(), "line 2 ") && !strings.Contains(err.Error(), "CANARY"))
	}
}

func FuzzParse(f *testing.F) {
	f.Add("ab$c#d")
	f.Add("K='\xff")
	f.Fuzz(func(t *testing.T, value string) {
		_, _ = credfile.Parse([]byte(value)) // anything may be refused, but nothing may panic
		if strings.ContainsAny(value, "'\r\n") || strings.ToValidUTF8(value, "") != value {
			return
		}
		if values, err := credfile.Parse([]byte("K='" + value + "'\n")); err != nil || values["K"].Reveal() != value {
			t.Fatalf("%q came back as %q, %v", value, values["K"].Reveal(), err)
		}
	})
}

func TestResolve(t *testing.T) {
	is := is.New(t)
	files := fstest.MapFS{"h/.config/mosaic/credentials/gitea-my-forge.env": {Data: []byte("MOSAIC_GITEA_MY_FORGE_TOKEN=stored\n")}}
	resolve := func(name string, overridden bool, environ ...string) string {
		source := credfile.Source{Host: registry.Host{Home: "/h", FS: files, Environ: environ}}
		token, err := source.Resolve(t.Context(), policy.Actor{}, capability.Endpoint{Name: name, Overridden: overridden})
		return token.Reveal() + envelope.CodeOf(err)
	}
	is.Equal(resolve("gitea-my-forge", false), "stored")
	is.Equal(resolve("gitea-my-forge", true), "credential.bound")
	is.Equal(resolve("gitea-my-forge", true, "MOSAIC_GITEA_MY_FORGE_TOKEN=own\r"), "own")
	is.Equal(resolve("gitea-my-forge", false, "MOSAIC_GITEA_MY_FORGE_TOKEN=a\nb"), "credential.invalid")
	is.Equal(resolve("gitea-other", false), "credential.missing")
}
