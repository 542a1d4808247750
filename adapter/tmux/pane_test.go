package tmux

import (
	"fmt"
	"strings"
	"testing"
)

// A program chooses its own name, which must not change what is read of its pane.
func FuzzParsePane(f *testing.F) {
	f.Add(3, 41, "claude\t%9 1 0 0 0 0 0 1\t")
	f.Add(3, 0, "claude")
	f.Fuzz(func(t *testing.T, id, pid int, command string) {
		command = strings.ReplaceAll(command, "\n", "")
		got, ok := parsePane(fmt.Sprintf("%%%d %d 0 0 0 5 6 0\t/dev/pts/1\tdev:old\t%s\n", id, pid, command))
		if !ok || got.id != id || got.pid != pid || (got.dead == 1) != (pid == 0) || got.y != 6 || got.session != "dev:old" || got.command != command {
			t.Fatalf("%q gives %+v", command, got)
		}
	})
}
