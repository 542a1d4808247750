package web

import (
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// textFuncs word values for templates.
var textFuncs = template.FuncMap{
	"badge": badge, "tone": tone, "when": when, "count": count, "took": took, "clip": clip, "tail": tail, "shorten": shorten, "exact": exact, "sentence": advice,
	"target": target, "scalar": scalar, "indented": indented, "markdown": markdown, "diff": parseDiff, "join": strings.Join, "words": strings.Fields,
	"text":  func(s string) string { return s }, // which follows a pointer
	"short": func(sha string) string { return sha[:min(len(sha), 10)] },
}

// tones sorts the states of every domain into the few colours that mean something.
var tones = func() map[string]string {
	byState := map[string]string{}
	for tone, states := range map[string]string{
		"good": "succeeded completed approved used passed success open allowed gains enabled acknowledged verified approve task.completed rail.check.passed",
		"warn": "uncertain pending escalated stalled retrying paused unconfirmed changes warn invalid unread task.escalated task.retry.scheduled",
		"bad":  "denied failed failure rejected timed_out loses disabled banned error unavailable request-changes task.failed rail.check.failed",
		"busy": "running gated active ready merged admin task.started task.gated",
	} {
		for state := range strings.FieldsSeq(states) {
			byState[state] = tone
		}
	}
	return byState
}()

func tone(state any) string { return tones[fmt.Sprint(state)] }

func badge(state any) template.HTML {
	return template.HTML(`<span class="badge ` + tone(state) + `">` + template.HTMLEscapeString(strings.ReplaceAll(fmt.Sprint(state), "_", " ")) + `</span>`)
}

// when shows a time as its distance from now, and exactly to whoever points at it.
func when(t time.Time) template.HTML {
	if t.IsZero() {
		return ""
	}
	t = t.UTC()
	return template.HTML(`<time datetime="` + t.Format(time.RFC3339) + `" title="` + t.Format(time.DateTime) + ` UTC">` + distance(t, time.Now()) + `</time>`)
}

func distance(t, now time.Time) string {
	var span string
	switch d := now.Sub(t).Abs(); {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		span = fmt.Sprint(int(d.Minutes()), " min")
	case d < 48*time.Hour:
		span = fmt.Sprint(int(d.Hours()), " h")
	case d < 30*24*time.Hour:
		span = fmt.Sprint(int(d.Hours()/24), " days")
	default:
		return t.Format("2 Jan 2006")
	}
	if t.After(now) {
		return "in " + span
	}
	return span + " ago"
}

// count sets a number's thousands apart.
func count(n any) string {
	digits := fmt.Sprint(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// took words a duration in microseconds.
func took(us int64) string {
	switch {
	case us < 10_000:
		return fmt.Sprintf("%.1f ms", float64(us)/1e3)
	case us < 1e6:
		return fmt.Sprint(us/1e3, " ms")
	}
	return fmt.Sprintf("%.1f s", float64(us)/1e6)
}

// clip cuts a text to about so many bytes.
func clip(most int, text string) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// tail is clip that keeps the end.
func tail(most int, text string) string {
	if len(text) <= most {
		return text
	}
	return "…" + strings.ToValidUTF8(text[len(text)-most:], "")
}

// shorten cuts a text to so many characters.
func shorten(most int, text string) string {
	if characters := []rune(text); len(characters) > most {
		return string(characters[:most-1]) + "…"
	}
	return text
}

// exact spells out the characters that cannot be seen, or that would reorder the text around them.
func exact(text string) string {
	var out strings.Builder
	var before rune
	for _, c := range withLineFeeds(text) {
		if unseen(c, before) {
			fmt.Fprintf(&out, "⟨%U⟩", c)
		} else {
			out.WriteRune(c)
		}
		before = c
	}
	return out.String()
}

// unseen reports whether c leaves no mark. The selector that makes an emoji of a symbol does.
func unseen(c, before rune) bool {
	if c == '\n' || c == '\t' || c == '\uFE0F' && unicode.Is(unicode.So, before) {
		return false
	}
	return unicode.In(c, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func capitalised(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentence turns a diagnostic into one. A name at its start keeps its case.
func sentence(message string) string {
	if first, _, _ := strings.Cut(message, " "); !strings.ContainsAny(first, "._[-:") && first != "mosaicd" {
		message = capitalised(message)
	}
	if strings.HasSuffix(message, "?") {
		return message
	}
	return strings.TrimSuffix(message, ".") + "."
}

// advice is sentence, with the commands in it set as code.
func advice(message string) template.HTML {
	parts := strings.Split(template.HTMLEscapeString(sentence(message)), "`")
	for i := 1; i < len(parts)-1; i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return template.HTML(strings.Join(parts, ""))
}

// target words what a call is about: a repository and number as people write them, then the other fields.
func target(fields envelope.Scalars) string {
	var words []string
	rest := maps.Clone(fields)
	if repo, ok := rest["repo"].(string); ok {
		if number, ok := rest["number"]; ok {
			repo += "#" + scalar(number)
		}
		words = append(words, repo)
		maps.DeleteFunc(rest, func(name string, _ any) bool { return name == "repo" || name == "number" || name == "instance" })
	}
	for _, name := range slices.Sorted(maps.Keys(rest)) {
		words = append(words, name+"="+scalar(rest[name]))
	}
	return exact(clip(200, strings.Join(words, " ")))
}

// scalar writes a number in full, where fmt would choose an exponent.
func scalar(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// indented lays JSON out for reading. Other text stays as it is.
func indented(text string) string {
	var value jsontext.Value
	if json.Unmarshal([]byte(text), &value) != nil || value.Indent(jsontext.WithIndent("  ")) != nil {
		return text
	}
	return string(value)
}
