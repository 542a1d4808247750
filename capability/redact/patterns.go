package redact

import (
	"regexp"
	"strings"
	"sync"
)

// A pattern finds one form of credential. It is compiled and run only on text that
// holds one of its cues. Group 1, if any, is kept; group 2 follows the mask.
type pattern struct {
	cues []string
	re   func() *regexp.Regexp
}

func form(expr string, cues ...string) pattern {
	return pattern{cues, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })}
}

var patterns = []pattern{
	form(`-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|$)`, "private key"),
	form(`(?i)(\b(?:set-)?cookie: *)[^\s=]+=[^\r\n]+`, "cookie:"),
	form(`(?i)(\bauthorization["']?[:=] *["']?(?:basic|token|bearer) +)[\w.~+/=-]+`, "authorization"),
	form(`(?i)(\bbearer +)[\w.~+/=-]{16,}`, "bearer "),
	form(`(://[^\s/:@]*:)[^\s/@]+(@)`, "@"),
	form(`\bsk-[\w-]{20,}`, "sk-"),
	form(`\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,})`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-"),
	form(`\b(?:AKIA[0-9A-Z]{16}|xox[abprs]-[\w-]{10,})`, "akia", "xox"),
	form(`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}`, "eyj"),
	// A value needs a digit and some length, so that "token: string" stays.
	form(`(?i)((?:token|secret|password|api[_-]?key)["']? *[:=] *["']?)(?:[\w.~+/-]{7,}\d|\d[\w.~+/-]{7}|[\w.~+/-]{1,6}\d[\w.~+/-]{6})[\w.~+/=-]*`,
		"token", "secret", "password", "key"),
}

// Patterns masks whatever in s looks like a credential. It is for diagnostics, logs
// and command output; users' documents must stay byte-exact and get a Masker only.
func Patterns(s string) string {
	lower := strings.ToLower(s)
	for _, p := range patterns {
		for _, cue := range p.cues {
			if strings.Contains(lower, cue) {
				s = p.re().ReplaceAllString(s, "${1}"+Mask+"${2}")
				break
			}
		}
	}
	return s
}
