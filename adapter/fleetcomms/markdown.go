package fleetcomms

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

const (
	fence = "---"
	// versionKey marks the files that mosaic writes, and version is their format.
	versionKey, version = "mosaic", "1"
	// maxFile bounds a message's file: its body, in UTF-16 at worst, and its front matter.
	maxFile = 2*capability.MaxText + 8<<10
)

// marker is the content of a file that says everything by its name.
const marker = fence + "\n" + versionKey + ": " + version + "\n" + fence + "\n"

// encode returns a message's file: front matter, and then the body byte for byte.
func encode(m comms.Message, n name) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n%s: %s\nid: %q\nfrom: %s\nto: %s\nsent: %s\n", fence, versionKey, version, n.id, n.from, n.to, m.SentAt.UTC().Format(time.RFC3339Nano))
	for _, field := range [][2]string{{"subject", m.Subject}, {"reply-to", m.ReplyTo}, {"correlation-id", m.CorrelationID}} {
		if field[1] != "" {
			fmt.Fprintf(&b, "%s: %q\n", field[0], field[1])
		}
	}
	return b.String() + fence + "\n" + m.Body
}

// decode reads a message's file at site. The name alone says who sent it to whom. A file
// that a person wrote needs no front matter, and its first heading can be its subject.
func decode(data []byte, n name, site string) (comms.Message, error) {
	if len(data) > maxFile {
		return comms.Message{}, errTooLarge
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return comms.Message{}, err
	}
	if !bytes.Contains(text, []byte("\n")) { // so mosaic did not write it, and CR may end its lines
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	fields, body, err := splitFrontMatter(string(text))
	v, ours := fields[versionKey]
	switch {
	case err != nil:
		return comms.Message{}, err
	case ours && v != version:
		return comms.Message{}, errors.New("has a format that this mosaic does not know; upgrade it")
	case strings.TrimSpace(body) == "":
		return comms.Message{}, errors.New("has no text")
	case len(body) > capability.MaxText:
		return comms.Message{}, errTooLarge
	}
	h := comms.Header{
		ID: n.id, From: n.from, To: n.to, SentAt: n.sentAt,
		Subject: fields["subject"], ReplyTo: fields["replyto"], CorrelationID: fields["correlationid"],
	}
	if exact, err := time.Parse(time.RFC3339, fields["sent"]); err == nil && exact.Truncate(time.Second).Equal(n.sentAt) {
		h.SentAt = exact
	}
	if first, _, _ := strings.Cut(strings.TrimSpace(body), "\n"); !ours && h.Subject == "" && strings.HasPrefix(first, "# ") {
		h.Subject = first[2:]
	}
	return comms.Message{Header: h.ReceivedAt(site), Body: body}, nil
}

// headerKeys are the fields of front matter that a message's header stands for.
var headerKeys = []string{"id", "from", "to", "sent", "subject", "replyto", "correlationid"}

var errTooLarge = errors.New("is larger than 1 MiB")

// splitFrontMatter returns the "key: value" lines between two fences at the start of
// text, and the rest. Keys are in lower case, without - or _. If what follows the first
// fence is no such line, that fence is just a rule in the text. If a person put more
// between the fences than a header can hold, the body is the whole text, so none is lost.
func splitFrontMatter(text string) (fields map[string]string, body string, err error) {
	first, rest, _ := strings.Cut(strings.TrimLeft(text, " \t\r\n"), "\n")
	if strings.TrimSpace(first) != fence {
		return nil, text, nil
	}
	fields = map[string]string{}
	more := false
	for line := range strings.Lines(rest) {
		rest = rest[len(line):]
		key, value, isField := strings.Cut(line, ":")
		key = strings.ToLower(strings.TrimSpace(key))
		switch {
		case strings.TrimSpace(line) == fence:
			if more && fields[versionKey] == "" {
				rest = text
			}
			return fields, rest, nil
		case isField && !strings.Contains(key, " "):
			key = strings.NewReplacer("-", "", "_", "").Replace(key)
			fields[key] = unquote(strings.TrimSpace(value))
			more = more || !slices.Contains(headerKeys, key)
		case len(fields) == 0 && key != "":
			return nil, text, nil
		case key != "":
			more = true
		}
	}
	return nil, "", errors.New("has front matter without its closing " + fence)
}

func unquote(value string) string {
	if len(value) > 1 && value[0] == '\'' && value[len(value)-1] == '\'' {
		return strings.ReplaceAll(value[1:len(value)-1], "''", "'")
	}
	if plain, err := strconv.Unquote(value); err == nil && value[0] == '"' {
		return plain
	}
	return value
}
