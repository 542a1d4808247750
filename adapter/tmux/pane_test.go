package tmux

import (
	"fmt"
	"strings"
	"testing"
)

// A program chooses its own name, which must not change what is read of its pane.
func FuzzParsePane(f *testing.F) {
	f.Add(3, 41, "claude:%9 1 0 0 0 0 0 1:")
	f.Fuzz(func(t *testing.T, id, pid int, command string) {
		command = strings.ReplaceAll(command, "\n", "")
		got, ok := parsePane(fmt.Sprintf("%%%d %d 1 0 0 5 6 0:/dev/pts/1:dev:%s\n", id, pid, command))
		if !ok || got.id != id || got.pid != pid || got.dead != 1 || got.y != 6 || got.session != "dev" || got.command != command {
			t.Fatalf("%q gives %+v", command, got)
		}
	})
}
