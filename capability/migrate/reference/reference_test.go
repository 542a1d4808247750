package reference_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/matryer/is"
	"golang.org/x/text/encoding/unicode"

	"github.com/mosaicstack/mosaic/capability/migrate/reference"
)

func detect(t testing.TB, r io.Reader, size int) (all []reference.Reference) {
	is.New(t).NoErr(reference.Detect(r, make([]byte, size), func(ref reference.Reference) { all = append(all, ref) }))
	return all
}

func TestSpellings(t *testing.T) {
	texts := []string{
		`"$HOME/.config/mosaic"/tools/git/a.sh`, `"$MOSAIC_HOME"/tools/git/a.sh`, `$(MOSAIC_HOME)/tools/git/a.sh`, `"$MOSAIC_HOME/tools"/git/a.sh`,
		`${MOSAIC_HOME:-${HOME}/x}/tools/git/a.sh`, `${MOSAIC_HOME:?}/tools/git/a.sh`, `%E/mosaic/tools/git/a.sh`, `~ops/.config/mosaic/tools/git/a.sh`,
		`${XDG_CONFIG_HOME:-/x}/mosaic/tools/git/a.sh`, `~//.config/./mosaic//tools/./git/a.sh`, `See ~/.config/mosaic/tools/git/a.sh.`,
		`"~\\/.config\\/mosaic\\/tools\\/git\\/a.sh"`, `"~\u002f.config\u002Fmosaic\u002ftools\u002fgit\u002fa.sh"`,
		`join(home, '.config', 'mosaic', 'tools', 'git', 'a.sh')`, `home / ".config" / "mosaic" / "tools" / "git" / "a.sh"`,
		`join(mosaicHome, 'tools', 'git', 'a.sh')`, `{{ mosaic_home }}/tools/git/a.sh`, `"$MOSAIC_DIR/tools/git/a.sh"`, "`${mosaicHome}/tools/git/a.sh`",
		`environ["MOSAIC_HOME"] + "/tools/git/a.sh"`, "\x00\xff~/.config/mosaic/tools/git/a.sh\r\n",
	}
	for _, spelling := range reference.Spellings("/home/ops") {
		texts = append(texts, spelling+"/git/a.sh --flag")
	}
	for _, text := range texts {
		if got := reference.In(text); !slices.Equal(got, []reference.Reference{{Line: 1, Script: "git/a.sh"}}) {
			t.Errorf("%q: got %v", text, got)
		}
	}
	is.New(t).Equal(reference.In("PATH=~/.config/mosaic/tools:$MOSAIC_HOME/tools/git/"), []reference.Reference{{1, ""}, {1, "git"}})
	is.New(t).Equal(reference.In("join(\r\n\t'.config',\r\n\t'mosaic',\r\n\t'tools',\r\n)"), []reference.Reference{{4, ""}})
}

func TestNeighboursAreNoReferences(t *testing.T) {
	for _, text := range []string{
		"~/.config/mosaic/tools-old/a.sh", "~/.config/mosaic/tools.md", "~/.config/mosaic/toolset", "~/src/mosaic/tools/a.sh", "~/.config/mosaic/../tools",
		"~/.config/mosaic/skills/tools", "~/.config/mosaic, tools and more", "$MOSAIC_HOME /tools", "$MOSAIC_HOME_OLD/tools", "${MOSAIC_HOME:-x} ${OTHER}/tools",
		"cd ~/.config/mosaic/\ntools", "$HOME/tools", "$MOSAIC_SRC_DIR/tools", "{{ home }}/tools",
	} {
		if got := reference.In(text); got != nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

// Wherever the buffer ends, each reference is found once and on its line.
func TestEveryReferenceIsFoundAcrossBuffers(t *testing.T) {
	random, spellings := rand.New(rand.NewPCG(1, 1)), reference.Spellings("/home/ops")
	for range 200 {
		var text strings.Builder
		var want []reference.Reference
		for line := 1; line < 60; line++ {
			for random.IntN(2) == 0 {
				text.WriteString(strings.Repeat("tools ", random.IntN(90)) + spellings[random.IntN(len(spellings))] + "/x.sh ")
				want = append(want, reference.Reference{Line: line, Script: "x.sh"})
			}
			text.WriteString("\n")
		}
		is.New(t).Equal(detect(t, iotest.HalfReader(strings.NewReader(text.String())), reference.MinBuffer+random.IntN(999)), want)
	}
}

func TestUTF16(t *testing.T) {
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Repeat("é\r\n", 999) + "~/.config/mosaic/tools/a.ps1")
	is.New(t).Equal(reference.In(text), []reference.Reference{{1000, "a.ps1"}})
}

func TestAFailedReadIsAnError(t *testing.T) {
	err := reference.Detect(iotest.ErrReader(io.ErrUnexpectedEOF), make([]byte, reference.MinBuffer), nil)
	is.New(t).True(errors.Is(err, io.ErrUnexpectedEOF))
}

func FuzzDetect(f *testing.F) {
	f.Add([]byte(`${MOSAIC_HOME:-}\u002f"tools/../x`), uint16(1500))
	f.Fuzz(func(t *testing.T, text []byte, padding uint16) {
		text = slices.Concat(bytes.Repeat([]byte("\n"), int(padding)), text, text, bytes.Repeat([]byte(" "), 999))
		is.New(t).Equal(detect(t, bytes.NewReader(text), reference.MinBuffer), detect(t, bytes.NewReader(text), 4*len(text)))
	})
}
