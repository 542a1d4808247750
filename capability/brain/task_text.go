package brain

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/mosaicstack/mosaic/capability/macp"
)

// Text implements capability.Texter.
func (d Detail) Text() string {
	var text strings.Builder
	rows := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	result := *cmp.Or(d.Result, &macp.TaskResult{})
	row := func(label string, values ...string) {
		if value := strings.Join(values, ", "); value != "" {
			fmt.Fprintf(rows, "%s\t%s\n", label, strings.ReplaceAll(value, "\n", "\n\t"))
		}
	}
	row("id", d.ID)
	row("title", d.Title)
	row("state", d.State)
	row("reason", d.Reason)
	row("owner", d.Owner)
	row("shared with", d.SharedWith...)
	row("project", d.Project)
	row("repo", d.Repo)
	row("site", d.Site)
	row("seat", d.Summary().Seat)
	row("runs", cmp.Or(d.Command, d.Runtime))
	row("depends on "+string(d.DependsOnPolicy), d.DependsOn...)
	for i, gate := range d.QualityGates {
		row(fmt.Sprint("gate ", i+1), gate.Name())
	}
	row("commit", result.Commit)
	row("branch", result.Branch)
	row("files changed", result.FilesChanged...)
	if result.FilesOmitted > 0 {
		row("", fmt.Sprint("and ", result.FilesOmitted, " more"))
	}
	_ = rows.Flush() // a Builder takes everything
	return text.String() + section("Description", d.Description) + Account(result)
}

// Account words what an attempt printed, and what its gates found.
func Account(result macp.TaskResult) string {
	text := section(fmt.Sprintf("The runtime exited with %d", result.ExitCode), result.Output)
	for i, gate := range result.GateResults {
		if heading := fmt.Sprintf("Gate %d (%s) %s", i+1, cmp.Or(gate.Command, string(gate.Type)), gate.Outcome); gate.Passed {
			text += "\n" + heading + "\n"
		} else {
			text += section(heading, gate.Reason+"\n"+gate.Output)
		}
	}
	return text
}

func section(heading, body string) string {
	if body = strings.TrimSpace(body); body == "" {
		return ""
	}
	return "\n" + heading + ":\n    " + strings.ReplaceAll(body, "\n", "\n    ") + "\n"
}
