package migrate

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/migrate/reference"
	"github.com/mosaicstack/mosaic/capability/unit"
)

// Rewriter moves a unit file from the scripts to mosaic.
type Rewriter struct {
	Settings Settings
	Catalog  capability.Catalog
	// Program is the absolute path of mosaic.
	Program string
}

// Rewrite returns text with each mapped command replaced, and the tree taken out of its
// PATH. It keeps all other bytes. If any setting that names the tree cannot be rewritten
// to mean the same, the error says which, for a person to do.
func (r Rewriter) Rewrite(text string) (string, error) {
	var out strings.Builder
	number := 1
	for _, raw := range settingsOf(text) {
		line := strings.TrimSpace(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(raw))
		rewritten := raw
		if !isComment(line) && slices.ContainsFunc(reference.In(line), func(ref reference.Reference) bool { return !r.Settings.Keeps(ref.Script) }) {
			lines, err := r.setting(line, text)
			if err != nil {
				return "", fmt.Errorf("line %d: %w", number, err)
			}
			ending := "\n"
			if strings.HasSuffix(raw, "\r\n") {
				ending = "\r\n"
			}
			rewritten = strings.Join(lines, ending) + ending
		}
		out.WriteString(rewritten)
		number += strings.Count(raw, "\n")
	}
	return out.String(), nil
}

// settingsOf splits a unit file into lines, each with those that continue it.
func settingsOf(text string) (settings []string) {
	continued := false
	for line := range strings.Lines(text) {
		if continued {
			settings[len(settings)-1] += line
		} else {
			settings = append(settings, line)
		}
		continued = strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`) && !isComment(settings[len(settings)-1])
	}
	return settings
}

func isComment(line string) bool {
	line = strings.TrimLeft(line, "\ufeff \t")
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";")
}

func (r Rewriter) setting(line, whole string) (lines []string, err error) {
	key, value, _ := strings.Cut(line, "=")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	command := strings.TrimLeft(value, "-+!")
	switch words, ok := unit.Split(command); {
	case !ok:
		return nil, errors.New("it has an escape or several commands")
	case key == "Environment":
		lines = []string{key + "=" + unit.Join(withoutTreeInPath(words)...)}
	case len(words) > 0 && strings.HasPrefix(key, "Exec") && key != "ExecSearchPath" && key != "ExecPaths":
		lines, err = r.command(key+"="+strings.TrimSuffix(value, command), words, whole)
	}
	if err == nil && (lines == nil || len(reference.In(strings.Join(lines, "\n"))) > 0) {
		err = fmt.Errorf("%.40s names the tree other than as its program or on its PATH", key)
	}
	return lines, err
}

func withoutTreeInPath(assignments []string) []string {
	for i, assignment := range assignments {
		if list, ok := strings.CutPrefix(assignment, "PATH="); ok {
			if dirs := slices.DeleteFunc(strings.Split(list, ":"), func(dir string) bool { return len(reference.In(dir)) > 0 }); len(dirs) > 0 {
				assignments[i] = "PATH=" + strings.Join(dirs, ":")
			}
		}
	}
	return assignments
}

func (r Rewriter) command(start string, words []string, whole string) ([]string, error) {
	for len(words) > 1 && slices.Contains([]string{"env", "sh", "bash"}, path.Base(words[0])) {
		words = words[1:]
	}
	refs := reference.In(words[0])
	if len(refs) != 1 || !strings.ContainsAny(words[0][:1], "/%$") {
		return nil, nil
	}
	mappings := r.Settings.mappingsOf(refs[0].Script)
	switch {
	case len(mappings) == 0:
		return nil, fmt.Errorf("%s has no mapping", refs[0].Script)
	case strings.Contains(whole, "ExitStatus="):
		return nil, errors.New("the unit gives exit codes a meaning, and mosaic's differ from the script's")
	case slices.ContainsFunc(words[1:], func(word string) bool { return strings.HasPrefix(word, "$") && !strings.HasPrefix(word, "${") }):
		return nil, errors.New("a $VARIABLE may stand for several arguments; write it as ${VARIABLE}")
	}
	mapping, _ := Select(mappings, words[1:])
	c, err := mapping.Translate(r.Catalog, words[1:])
	if err != nil {
		return nil, errors.New(envelope.Classify(err, "").Message)
	}
	lines := []string{start + unit.Command(r.Program, c.Args...)}
	if c.Text == nil {
		return lines, nil
	}
	if strings.Contains(*c.Text, "$") || strings.Contains(whole, "StandardInput") || strings.Count(whole, "\nExec") > 1 {
		return nil, errors.New("its text cannot simply become the unit's standard input; put it in a file")
	}
	return append(lines, "StandardInputText="+*c.Text), nil
}
