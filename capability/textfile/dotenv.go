package textfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mosaicstack/mosaic/capability/redact"
)

// Dotenv reads KEY=value lines. Values are literal: nothing is expanded or unescaped,
// since a secret may hold $, # or a backslash. A line may start with "export", a value
// may be in single or double quotes, and # starts a comment at the start of a line or
// after a space. Errors give the line's number and never its text.
func Dotenv(data []byte) (map[string]redact.Secret, error) {
	text, err := Decode(data)
	if err != nil {
		return nil, err
	}
	values := map[string]redact.Secret{}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		name, value, err := parseLine(line)
		if err != nil {
			return nil, fmt.Errorf("line %d %w", i+1, err)
		}
		values[name] = redact.Secret(value)
	}
	return values, nil
}

func parseLine(line string) (name, value string, err error) {
	name, value, found := strings.Cut(line, "=")
	words := strings.Fields(name)
	if len(words) == 2 && words[0] == "export" {
		words = words[1:]
	}
	if !found || len(words) != 1 {
		return "", "", errors.New("is not of the form NAME=value")
	}
	name = strings.ToUpper(words[0])
	if trimmed := strings.TrimSpace(value); trimmed != "" && (trimmed[0] == '"' || trimmed[0] == '\'') {
		value, err = unquote(trimmed)
		return name, value, err
	}
	for _, comment := range []string{" #", "\t#"} {
		value, _, _ = strings.Cut(value, comment)
	}
	return name, strings.TrimSpace(value), nil
}

// unquote ends a value at the first matching quote that only a comment follows.
func unquote(quoted string) (string, error) {
	for i := 1; i < len(quoted); i++ {
		if quoted[i] != quoted[0] {
			continue
		}
		after := quoted[i+1:]
		if rest := strings.TrimSpace(after); rest == "" || rest[0] == '#' && len(rest) < len(after) {
			return quoted[1:i], nil
		}
	}
	return "", errors.New("opens a quote that it does not close")
}
