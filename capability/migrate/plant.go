package migrate

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/migrate/reference"
)

// plant is a run's control: a new script's name in each usual spelling, from a random line on.
type plant struct {
	token, text string
	want        []reference.Reference
}

func newPlant(home string) plant {
	random := make([]byte, 17)
	_, _ = rand.Read(random) // it never fails
	blank := int(random[16])
	p := plant{token: hex.EncodeToString(random[:16]), text: strings.Repeat("\n", blank)}
	for i, spelling := range reference.Spellings(home) {
		script := fmt.Sprintf("%s-%d.sh", p.token, i)
		p.text += "exec " + spelling + "/" + script + "\n"
		p.want = append(p.want, reference.Reference{Line: blank + i + 1, Script: script})
	}
	return p
}

// reported says whether something was planted, and each plant was seen exactly as it is.
func (p plant) reported(survey Survey) bool {
	for _, file := range survey.Plants {
		var got []reference.Reference
		for _, s := range survey.Sightings {
			if s.File == file {
				got = append(got, reference.Reference{Line: s.Line, Script: s.Script})
			}
		}
		if !slices.Equal(got, p.want) {
			return false
		}
	}
	return len(survey.Plants) > 0
}
