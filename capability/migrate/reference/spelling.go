package reference

import (
	"bytes"
	"path"
	"strings"
)

// leadsToTree reports whether the anchor, after the text before, is the tree. What stands
// for the home does not matter, so each of its spellings is found.
func leadsToTree(before []byte) bool {
	rest, joined := cutJoint(before)
	if !joined {
		return false
	}
	if endsInHomeVariable(rest) || endsInExpansion(before, "${MOSAIC_HOME") {
		return true
	}
	if !endsIn(rest, "mosaic") {
		return false
	}
	before = rest[:len(rest)-len("mosaic")]
	rest, joined = cutJoint(before)
	return joined && (endsIn(rest, ".config") || endsIn(rest, "XDG_CONFIG_HOME") || endsIn(rest, "%E") || endsInExpansion(before, "${XDG_CONFIG_HOME"))
}

// endsInHomeVariable reports whether text ends in MOSAIC_HOME, or in a name that programs
// and templates use for that folder, such as mosaicHome or mosaic_dir.
func endsInHomeVariable(text []byte) bool {
	for _, word := range []string{"home", "dir"} {
		if endsInFold(text, word) {
			return endsInFold(bytes.TrimSuffix(text[:len(text)-len(word)], []byte("_")), "mosaic")
		}
	}
	return false
}

// cutJoint removes what joins two parts of a path: a slash, perhaps escaped, doubled or
// among quotes and brackets, the end of a template's field, or the `", "` between a
// program's strings, which may be on two lines.
func cutJoint(text []byte) (rest []byte, joined bool) {
	rest = text
	for {
		rest = bytes.TrimRight(rest, `/\"'})], +.`+"\t\r\n")
		if !endsInFold(rest, `\u002f`) {
			break
		}
		rest, joined = rest[:len(rest)-len(`\u002f`)], true
	}
	joint := text[len(rest):]
	switch {
	case bytes.Contains(joint, []byte("..")):
		return rest, false
	case bytes.HasPrefix(joint, []byte(" }}/")):
		return rest, true
	case bytes.ContainsAny(joint, "\t\r\n"):
		return rest, bytes.ContainsAny(joint, `"'`) && bytes.ContainsRune(joint, ',')
	case bytes.ContainsAny(joint, " ,+"):
		return rest, bytes.ContainsAny(joint, `"'`) && bytes.ContainsAny(joint, "/,")
	}
	return rest, joined || bytes.ContainsRune(joint, '/')
}

func endsIn(text []byte, suffix string) bool { return bytes.HasSuffix(text, []byte(suffix)) }

func endsInFold(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && bytes.EqualFold(text[len(text)-len(suffix):], []byte(suffix))
}

// endsInExpansion reports whether text ends in a form such as ${NAME:-default}/.
func endsInExpansion(text []byte, opening string) bool {
	text = bytes.TrimRight(text, `/\"`)
	if !endsIn(text, "}") {
		return false
	}
	for i, depth := len(text)-1, 0; i > 0 && text[i] != '\n'; i-- {
		switch text[i] {
		case '}':
			depth++
		case '{':
			if depth--; depth == 0 {
				return bytes.HasPrefix(text[i-1:], []byte(opening+":"))
			}
		}
	}
	return false
}

// endsWord tells the tree from a neighbour such as tools-old or tools.md.
func endsWord(after []byte) bool {
	after = bytes.TrimPrefix(after, []byte("."))
	return len(after) == 0 || !inName(rune(after[0]))
}

func inName(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-'
}

// scriptIn returns the path that follows the anchor.
func scriptIn(after []byte) string {
	text := string(after)
	for _, slash := range []string{`\\/`, `\/`, `\u002f`, `\u002F`, `"/`, `'/`, `", "`, `', '`, `" / "`, `' / '`} {
		text = strings.ReplaceAll(text, slash, "/")
	}
	if end := strings.IndexFunc(text, func(c rune) bool { return !inName(c) && c != '/' && c != '.' }); end >= 0 {
		text = text[:end]
	}
	return path.Clean("/" + strings.TrimRight(text, "."))[1:]
}
