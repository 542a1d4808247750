// Package suggest finds what a person probably meant to type.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	mostNear  = 3
	mostKnown = 10
)

// Near returns up to three of known that are close to word, the closest first.
func Near(word string, known []string) []string {
	word = strings.ToLower(word)
	distance := map[string]int{}
	var near []string
	for _, name := range known {
		lower := strings.ToLower(name)
		d := levenshtein.ComputeDistance(word, lower)
		typo := d <= max(2, len(word)/4) && d < len(word)
		if _, seen := distance[name]; !seen && (typo || len(word) > 1 && strings.Contains(lower, word)) {
			distance[name] = d
			near = append(near, name)
		}
	}
	slices.SortFunc(near, func(a, b string) int { return cmp.Or(distance[a]-distance[b], cmp.Compare(a, b)) })
	return near[:min(len(near), mostNear)]
}

// Hint ends a message about an unknown word: with its near matches, or else with
// the names that exist.
func Hint(word string, known []string) string {
	if near := Near(word, known); len(near) > 0 {
		return "did you mean " + quote(near, " or ") + "?"
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	switch {
	case len(known) == 0:
		return "there are none"
	case len(known) > mostKnown:
		return fmt.Sprintf("choose from %s and %d more", quote(known[:mostKnown], ", "), len(known)-mostKnown)
	}
	return "choose from " + quote(known, ", ")
}

func quote(names []string, separator string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return strings.Join(quoted, separator)
}
