package tmux

import (
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/textfile"
	"github.com/mosaicstack/mosaic/registry"
)

//go:embed prompts.json
var packaged []byte

// Prompt describes an empty input, by what surrounds the cursor. After the cursor there
// may be only a dim hint.
type Prompt struct {
	Name string
	// above matches the row above the cursor, before the text to its left, and below all
	// the rows beneath it.
	above, before, below *regexp.Regexp
	// except names the programs in which this prompt is not to be trusted.
	except []string
}

// LoadPrompts returns the prompts in the host's prompts.json, and then the packaged ones.
func LoadPrompts(host registry.Host) ([]Prompt, error) {
	data, found, err := host.ReadFile(host.PromptsPath())
	if err != nil {
		return nil, err
	}
	var own []Prompt
	if found {
		if own, err = parsePrompts(data); err != nil {
			return nil, envelope.Invalid.New("config.invalid", "%s: %w", host.PromptsPath(), err)
		}
	}
	shipped, err := parsePrompts(packaged)
	return append(own, shipped...), err
}

func parsePrompts(data []byte) ([]Prompt, error) {
	var file struct {
		SchemaVersion int `json:"schemaVersion"`
		Prompts       []struct {
			Name   string   `json:"name"`
			Above  string   `json:"above"`
			Before string   `json:"before"`
			Below  string   `json:"below"`
			Except []string `json:"except"`
		} `json:"prompts"`
	}
	if err := textfile.JSON(data, &file); err != nil {
		return nil, err
	}
	if file.SchemaVersion != 1 {
		return nil, errors.New("schemaVersion must be 1")
	}
	var prompts []Prompt
	for i, p := range file.Prompts {
		if p.Name == "" || p.Before == "" {
			return nil, fmt.Errorf(`prompts[%d] needs a "name", and "before": the text to the left of the cursor`, i)
		}
		above, aboveErr := regexp.Compile(p.Above)
		// Anchored, so that a pattern cannot match the start of a half-written line.
		before, beforeErr := regexp.Compile("^(?:" + p.Before + ")$")
		below, belowErr := regexp.Compile(p.Below)
		if err := errors.Join(aboveErr, beforeErr, belowErr); err != nil {
			return nil, fmt.Errorf("prompts[%d]: %w", i, err)
		}
		prompts = append(prompts, Prompt{p.Name, above, before, below, p.Except})
	}
	return prompts, nil
}

// empty reports whether s shows this prompt with nothing typed at it.
func (p Prompt) empty(s screen) bool {
	before, after := s.cursorRow()
	return p.before.MatchString(before) && untyped(after) &&
		p.above.MatchString(s.text(s.y-1, s.y)) && p.below.MatchString(s.text(s.y+1, len(s.rows)))
}

// holds reports whether the input holds l and nothing else. The start of a long line
// may have scrolled out of sight.
func (p Prompt) holds(s screen, l line) bool {
	if !l.endsAtCursor(s) {
		return false
	}
	for y := s.y; y >= 0; y-- {
		if before, _, found := strings.Cut(s.text(y, y+1), l.head); found {
			return p.before.MatchString(before) && p.above.MatchString(s.text(y-1, y))
		}
	}
	return true
}

// ready returns the prompt that s shows empty.
func ready(prompts []Prompt, s screen) (Prompt, bool) {
	for _, p := range prompts {
		if p.empty(s) {
			return p, true
		}
	}
	return Prompt{}, false
}
