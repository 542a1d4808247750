// Command agent stands in for a coding agent in a terminal. It draws an input as one of
// them does, and records each byte that it reads and each line that is submitted.
//
// Ctrl-U clears the input, and Ctrl-O opens or closes a dialog.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

var (
	record    = flag.String("record", "", "the start of the names of the two records")
	look      = flag.String("look", "plain", "plain, claude, codex or pi")
	loseEnter = flag.Bool("lose-enter", false, "take Enter for a pasted line break")
	lag       = flag.Duration("lag", 0, "how long to be busy before each read")
)

const (
	clearKey, dialogKey = 'U' - '@', 'O' - '@'
	saveCursor, restore = "\x1b7", "\x1b8"
	rule                = "\r\n────────────────────────────────────────\r\n"
)

type agent struct {
	input  []byte
	dialog bool
}

func main() {
	flag.Parse()
	if _, err := term.MakeRaw(int(os.Stdin.Fd())); err != nil {
		log.Fatal(err)
	}
	if *look != "plain" {
		fmt.Print("\x1b[?2004h") // ask for bracketed pastes
	}
	var a agent
	for buffer := make([]byte, 64<<10); ; {
		fmt.Print("\x1b[H\x1b[2J" + a.screen() + restore)
		time.Sleep(*lag)
		n, err := os.Stdin.Read(buffer)
		if err != nil {
			return
		}
		keys := bytes.ReplaceAll(bytes.ReplaceAll(buffer[:n], []byte("\x1b[200~"), nil), []byte("\x1b[201~"), nil)
		note(".bytes", keys)
		for _, key := range keys {
			a.press(key)
		}
	}
}

func (a *agent) press(key byte) {
	switch {
	case key == dialogKey:
		a.dialog = !a.dialog
	case key == clearKey:
		a.input = nil
	case key == '\r' && !*loseEnter:
		note(".lines", append(a.input, '\n'))
		a.input = nil
	default:
		a.input = append(a.input, key)
	}
}

func (a *agent) screen() string {
	input := strings.ReplaceAll(string(a.input), "\r", "\r\n") + saveCursor
	hint := ""
	if len(a.input) == 0 {
		hint = "\x1b[2mAsk me anything\x1b[0m"
	}
	switch {
	case a.dialog:
		return rule + "Run rm -rf build?\r\n" + saveCursor + "❯ 1. Yes\r\n  2. No" + rule
	case *look == "claude":
		return rule + "❯\u00a0" + input + hint + rule + "  ? for shortcuts"
	case *look == "codex":
		return "\r\n\x1b[1m›\x1b[0m " + input + hint + "\r\n\r\n  100% context left"
	case *look == "pi":
		return "\x1b[2m" + rule + "\x1b[0m" + input + "\x1b[7m \x1b[0;2m" + rule + "\x1b[0m~/work"
	}
	return "> " + input
}

func note(suffix string, data []byte) {
	f, err := os.OpenFile(*record+suffix, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	_, _ = f.Write(data)
}
