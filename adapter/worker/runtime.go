package worker

import (
	"io"
	"strings"

	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// command returns what does a task's work. A harness reads the brief from standard input, and
// asks nobody for leave: the seat is its boundary.
func command(t macp.Task) []string {
	switch t.Runtime {
	case "claude":
		return []string{"mosaic", "claude", "--print", "--dangerously-skip-permissions"}
	case "codex":
		return []string{"mosaic", "codex", "exec", "--dangerously-bypass-approvals-and-sandbox", "-"}
	case "pi":
		return []string{"mosaic", "pi", "--print"}
	}
	return []string{"/bin/sh", "-c", t.Command}
}

// brief words a task for whoever does it, with what went wrong the last time.
func brief(t brain.Task) io.Reader {
	var text strings.Builder
	text.WriteString("# " + t.Title + "\n\n")
	if t.Description != "" {
		text.WriteString(strings.TrimSpace(t.Description) + "\n\n")
	}
	text.WriteString("Do this task in the git checkout in the current folder. What you leave there is committed and pushed for you.\n")
	if len(t.QualityGates) > 0 {
		text.WriteString("It is done only if these checks then pass on a clean checkout:\n\n")
	}
	for _, gate := range t.QualityGates {
		text.WriteString("- " + gate.Name() + "\n")
	}
	if t.Result != nil && t.Reason != "" {
		text.WriteString("\n## The last attempt\n\nIts work is not in this checkout. It failed because " + t.Reason + ".\n" + brain.Account(*t.Result))
	}
	return strings.NewReader(text.String())
}
