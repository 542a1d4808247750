package shell

import (
	"os"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/shellword"
)

// Strict returns the program and arguments that run a task's or a gate's command, so that it fails
// if any part of a pipeline or any earlier line does. They hold in a seat too, which sees the host's /bin.
func Strict(command string) []string {
	if simple(command) {
		return []string{"/bin/sh", "-c", command} // it starts in little more than half of bash's time
	}
	if _, err := os.Stat("/bin/bash"); err != nil {
		return []string{"/bin/sh", "-eo", "pipefail", "-c", command} // a sh without pipefail refuses to run it
	}
	// With --posix, bash reads no start-up file, and -e also holds inside $(...).
	return []string{"/bin/bash", "--posix", "-eo", "pipefail", "-c", command}
}

// simple reports whether command is one program with plain arguments, which every shell runs alike.
func simple(command string) bool {
	words := strings.Split(command, " ")
	if strings.Contains(words[0], "=") || slices.Contains([]string{".", "command", "eval", "source", "time"}, words[0]) {
		return false // these lead to further commands
	}
	return !slices.ContainsFunc(words, func(word string) bool { return !shellword.Plain(word) || word == "==" })
}
