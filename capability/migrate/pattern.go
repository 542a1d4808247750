package migrate

import (
	"path"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/policy"
)

// Keeps reports whether removal leaves a path of the tree in place: a state file, a
// brain guard, or what the file names.
func (s Settings) Keeps(script string) bool { return isState(script) || s.keepsProgram(script) }

func (s Settings) keepsProgram(script string) bool {
	lower := strings.ToLower(script)
	return !isState(script) && (strings.Contains(lower, "brain") && strings.Contains(lower, "guard") || matches(s.Keep, script))
}

func isState(script string) bool {
	return matches([]string{"state", ".state", "*.state", "*state.json", "*.digest", "*.db", "*.db-*", "*.sqlite*"}, strings.ToLower(script))
}

func matches(patterns []string, file string) bool {
	return file != "" && slices.ContainsFunc(patterns, func(pattern string) bool {
		if pattern = path.Clean(pattern); !path.IsAbs(pattern) {
			pattern = "*/" + pattern
		}
		return policy.Match(pattern+"/*", path.Join("/", file)+"/")
	})
}

// consumers returns the files and folders that hold what the file declares, by a path from
// the root, to be a production or a protected consumer.
func (s Settings) consumers() (paths []string) {
	patterns := slices.Clone(s.Production)
	for _, p := range s.Protected {
		patterns = append(patterns, p.Files...)
	}
	for _, pattern := range patterns {
		if fixed, _, wild := strings.Cut(pattern, "*"); wild {
			pattern = path.Dir(fixed)
		}
		if path.IsAbs(pattern) {
			paths = append(paths, pattern)
		}
	}
	return paths
}
