package hook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// object blocks the script, and names the command that does what words describe.
func (s *script) object(what string, words []string) { s.block(what, "mosaic "+s.nearest(words)) }

func (s *script) block(what, replacement string) {
	s.objection = fmt.Sprintf("Blocked: %s goes around mosaic's policy and its record of writes. Use `%s` instead; add --help to see how.", what, replacement)
}

// ours spells other tools' words as mosaic does.
func ours(words []string) (spelled []string) {
	habits := map[string]string{
		"pull": "pr", "pulls": "pr", "i": "issue", "ms": "milestone", "branches": "branch", "contents": "file", "raw": "file",
		"statuses": "status", "pipeline": "run", "actions": "run", "agent": "message",
		"ls": "list", "c": "create", "new": "create", "show": "view", "metadata": "view", "rm": "delete", "update": "edit",
		"approve": "review", "reject": "review", "watch": "wait",
	}
	for _, word := range words {
		word = cmp.Or(habits[word], word)
		spelled = append(spelled, word, strings.TrimSuffix(word, "s"))
	}
	if slices.Contains(words, "ci") { // unless a closer word came first
		spelled = append(spelled, "status")
	}
	return spelled
}

// nearest returns the command whose resource and verb come first in words, or else a group.
func (s *script) nearest(words []string) string {
	if words = ours(words); slices.Contains(words, "whoami") {
		return "identity whoami"
	}
	best, bestRank := "capability list", 0
	for _, d := range s.Catalog.All() {
		path := strings.Fields(d.Path)
		if len(path) != 3 || !slices.Contains([]string{"git", "ci", "comms"}, path[0]) {
			continue
		}
		resource, verb := slices.Index(words, path[1]), slices.Index(words, path[2])
		command, rank := d.Path, 3*len(words)-resource-verb
		if verb < 0 {
			command, rank = path[0]+" "+path[1], len(words)-resource
		}
		if resource >= 0 && rank > bestRank {
			best, bestRank = command, rank
		}
	}
	if best == "git comment" { // tea's own command for a new comment
		return "git issue comment"
	}
	return best
}
