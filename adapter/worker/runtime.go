package worker

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/adapter/agent"
	"github.com/mosaicstack/mosaic/adapter/sandbox"
	"github.com/mosaicstack/mosaic/adapter/shell"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/harness"
)

// unattended returns the arguments with which a harness reads its prompt from standard input,
// and asks nobody for leave: the seat is its boundary.
func unattended(name string) []string {
	return map[string][]string{harness.Claude: {"-p", "--dangerously-skip-permissions"}, harness.Codex: {"exec", "-"}, harness.Pi: {"-p"}}[name]
}

// runtime returns what does the task's work. For a harness, it shows the sandbox the
// operator's installation and skills. Call remove even after an error.
func (a *attempt) runtime(ctx context.Context, in *box) (command []string, remove func(), err error) {
	programs := harness.Programs()
	i := slices.IndexFunc(programs, func(p harness.Program) bool { return p.Name == a.task.Runtime })
	if i < 0 {
		return shell.Strict(a.task.Command), func() {}, nil
	}
	path, err := agent.Find(ctx, programs[i])
	if err != nil {
		return nil, func() {}, &setback{reason: "on the worker's machine, " + envelope.Classify(err, "").Message}
	}
	parcel := agent.NewParcel(path)
	dirs := parcel.Bin()
	for _, variable := range a.Options.Env {
		if own, ok := strings.CutPrefix(variable, "PATH="); ok {
			dirs = parcel.Bin() + ":" + own
		}
	}
	in.readOnly = slices.Concat(in.readOnly, parcel.ReadOnly)
	in.env = slices.Concat(in.env, []string{sandbox.SearchPath(dirs), agent.SkillsVariable + "=" + parcel.Skills()})
	remove, err = parcel.Pack(a.Sandbox.Host.SkillsDir())
	return slices.Concat([]string{"mosaic", a.task.Runtime, "--"}, unattended(a.task.Runtime), a.HarnessArgs), remove, err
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
