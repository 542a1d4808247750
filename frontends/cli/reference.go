package cli

import (
	"fmt"
	"slices"
	"strings"
)

// Reference returns the manual's reference as Markdown, by file name: an index, and a
// page for each top-level word. Only env's Catalog and Commands are used.
func Reference(env Env) map[string]string {
	env.Commands = append([]Command{completionCommand}, env.Commands...)
	t := tree{env}
	const generated = "<!-- Generated from the catalog by `make docs`. -->\n"
	pages := map[string]string{}
	index := generated + "# Command reference\n\n| Command | Purpose |\n|---|---|\n"
	leaves := t.leaves()
	slices.SortFunc(leaves, func(a, b node) int { return strings.Compare(a.path, b.path) })
	for _, top := range t.children("") {
		index += fmt.Sprintf("| [mosaic %s](%[1]s.md) | %s |\n", top.path, top.summary)
		page := generated + "# mosaic " + top.path + "\n\nCommon flags and exit codes are in the [index](README.md).\n\n"
		for _, leaf := range leaves {
			if strings.HasPrefix(leaf.path+" ", top.path+" ") {
				page += "## mosaic " + leaf.path + "\n\n" + leaf.help().markdown()
			}
		}
		pages[top.path+".md"] = strings.TrimSuffix(page, "\n")
	}
	var common []*entry
	for _, field := range slices.Concat(callFields, writeFields) {
		common = append(common, &entry{Field: field})
	}
	index += "\n## Common flags\n\n`--idempotency-key`, `--dry-run` and `--wait` belong to writes.\n\n" + helpPage{sections: []section{describeEntries("Flag", common, false)}}.markdown()
	pages["README.md"] = index + "## Exit codes\n\n" + strings.TrimSuffix(helpPage{sections: []section{exitCodes()}}.markdown(), "\n")
	return pages
}

func (n node) help() helpPage {
	if n.capability != nil {
		return ownHelp(newForm(n.capability))
	}
	flags := newFlagSet()
	n.command.Setup(flags)
	return commandHelp(n.command, flags)
}

func (p helpPage) markdown() string {
	var b strings.Builder
	b.WriteString(strings.TrimSpace(strings.Join(p.intro, " ")) + "\n\n")
	for _, s := range slices.DeleteFunc(p.sections, section.empty) {
		switch {
		case s.prose != "":
			fmt.Fprintf(&b, "%s: %s.\n", s.title, s.prose)
		case s.lines != nil:
			fmt.Fprintf(&b, "```sh\n%s\n```\n", strings.Join(s.lines, "\n"))
		default:
			fmt.Fprintf(&b, "| %s | Meaning |\n|---|---|\n", s.title)
			for _, pair := range s.pairs {
				fmt.Fprintf(&b, "| `%s` | %s |\n", strings.ReplaceAll(pair[0], "|", `\|`), strings.ReplaceAll(pair[1], "|", `\|`))
			}
		}
		b.WriteByte('\n')
	}
	return strings.TrimLeft(b.String(), "\n")
}
