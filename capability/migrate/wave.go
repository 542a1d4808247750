package migrate

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/policy"
)

// The waves, in the order of their risk.
const (
	readWave = iota + 1
	boundedWave
	forgeWave
	credentialWave
	lastWave
)

func waveOf(spec capability.Spec) int {
	switch domain, _, _ := strings.Cut(spec.ID, "."); {
	case spec.Effect == capability.PrivilegedMutation, spec.Mutates() && spec.Access == policy.Operators:
		return lastWave
	case spec.Credential.Shared():
		return credentialWave
	case !spec.Mutates() && !strings.HasSuffix(spec.ID, ".wait"):
		return readWave
	case domain == "ci" || domain == "comms":
		return boundedWave
	case domain == "git":
		return forgeWave
	}
	return credentialWave
}

// guessWave tells a script's wave from the words of its path. One that says nothing goes last.
func guessWave(script string) int {
	words := strings.FieldsFunc(strings.ToLower(script), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	for _, hint := range []struct {
		wave  int
		words string
	}{
		{lastWave, "merge deploy deployment identity auth authentik policy secret secrets vault rotate"},
		{credentialWave, "credential credentials token infra m365 dns"},
		{readWave, "status health list view show doctor diff"},
		{boundedWave, "ci pipeline woodpecker send comms message tmux"},
		{forgeWave, "issue pr milestone label"},
	} {
		if slices.ContainsFunc(strings.Fields(hint.words), func(word string) bool { return slices.Contains(words, word) }) {
			return hint.wave
		}
	}
	return lastWave
}
