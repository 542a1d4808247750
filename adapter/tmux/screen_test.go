package tmux

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/comms"
)

// shown returns the screen of text, in which ‸ marks the cursor.
func shown(text string) screen {
	before, after, _ := strings.Cut(text, "‸")
	rows := parseScreen(before, 0, 0).rows
	return parseScreen(before+after, len(rows[len(rows)-1]), len(rows)-1)
}

func TestRecognisesOnlyEmptyInputs(t *testing.T) {
	prompts, err := parsePrompts(packaged)
	is.New(t).NoErr(err)
	for text, want := range map[string]string{
		"\x1b[38;5;244m───\n\x1b[39m❯\u00a0‸\x1b[7m \n\x1b[0m───\n  auto mode on": "Claude Code",
		"╭──╮\n│ > ‸\x1b[7mT\x1b[0;2mry this\x1b[0m │\n╰──╯":                      "Claude Code",
		"───\n\x1b[1m›\x1b[0m ‸\x1b[2mA hint\x1b[0m\n───\n  status":               "Codex",
		"\n› ‸\x1b[2mA hint\x1b[0m\n\n  status":                                   "Codex",
		"\x1b[2m── Retrying ──\n\x1b[0;7m‸ \x1b[0m\n\x1b[2m───\n~/work":           "Pi",
		"\x1b]8;;http://example.test/m\x1b\\done\x1b]8;;\x1b\\\n> ‸\n\n":          "plain",

		"> draft‸": "", "> ‸draft": "", ">   ‸": "", "$ ‸": "", "sqlite> ‸": "", "‸": "",
		"> \n‸":               "", // an old prompt
		"> ‸\n  first choice": "", // a picker's search field
		"───\n❯ ‸\x1b[7mx\x1b[0m\n───":    "", // one letter, under the cursor
		"───\n❯ ‸\x1b[38;5;2mdraft\n───":  "", // green is not dim
		"───\n❯ ‸\x1b[38;2;2;2;2mok\n───": "",
		"───\n❯ first row\n  ‸\n───":      "",
		"───\n❯ ‸\n  second row\n───":     "",
		"───\nAllow?\n‸❯ 1. Yes\n───":     "",
	} {
		if got, _ := ready(prompts, shown(text)); got.Name != want {
			t.Errorf("%q is taken for %q, not %q", text, got.Name, want)
		}
	}
}

func TestEnterNeedsTheLineAlone(t *testing.T) {
	prompts, _ := parsePrompts(packaged)
	plain, l := prompts[len(prompts)-1], line{"(mosaic) message 1", ": hi", " [ack 1]"}
	for text, want := range map[string]bool{
		"> (mosaic) message 1: hi [ack 1]‸":    true,
		"> (mosaic) message 1: hi [a\nck 1]‸":  true,
		"hi [ack 1]‸":                          true,
		"> (mosaic) message 1: hi [a‸":         false,
		"> my (mosaic) message 1: hi [ack 1]‸": false,
		"> (mosaic) message 1: hi [ack 1]my‸":  false,
		"> (mosaic) message 1: hi [ack 1]‸my":  false,
	} {
		if plain.holds(shown(text), l) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestATabStandsForTheColumnsThatItSkipped(t *testing.T) {
	before, after := parseScreen(">\tdraft", 8, 0).cursorRow()
	is.New(t).Equal([]string{before, spell(after)}, []string{">       ", "draft"})
}

func TestTellsAShellFromItsScript(t *testing.T) {
	for command, want := range map[string]bool{
		"": true, "-bash": true, "bash --norc -l": true, "bash -o vi": true, "bash --rcfile rc": true, "sh -s one": true, "busybox sh": true,
		"fish -C init": true, "bash -c agent": false, "zsh -lic agent": false, "bash -eu agent.sh": false, "bash -o errexit agent.sh": false,
	} {
		if takesCommands(strings.Fields(command)) != want {
			t.Errorf("%q: want %v", command, want)
		}
	}
}

func FuzzLine(f *testing.F) {
	f.Add("Plan", "a\x1b[201~\rb")
	f.Add("\x03", strings.Repeat("é", 250))
	f.Fuzz(func(t *testing.T, subject, body string) {
		if utf8.ValidString(subject + " " + body) {
			text := newLine(comms.Message{Header: comms.Header{ID: "683e4c", From: "orch", Subject: subject}, Body: body}).String()
			is.New(t).True(!strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || 0x7f <= r && r < 0xa0 }))
			is.New(t).True(len(text) < 800 && strings.HasSuffix(text, "683e4c]"))
		}
	})
}

func FuzzParseScreen(f *testing.F) {
	f.Add("\x1b[38;2;1m> \x1b]8;;\n\x1b", 2, 0)
	prompts, _ := parsePrompts(packaged)
	f.Fuzz(func(t *testing.T, text string, x, y int) {
		s := parseScreen(text, x%500, y%500)
		ready(prompts, s)
		is.New(t).True(!strings.Contains(s.text(0, len(s.rows)), "\x1b"))
	})
}
