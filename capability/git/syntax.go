package git

import (
	"io/fs"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

func invalid(field, problem string) error {
	return envelope.Invalid.New("input.invalid", "%s %s", field, problem).At(field)
}

// CheckRef refuses a name that no branch, tag or commit can have. It accepts "".
func CheckRef(field, ref string) error {
	malformed := strings.ContainsAny(ref, " ~^:?*[\\") || strings.ContainsFunc(ref, unicode.IsControl) ||
		strings.Contains(ref, "..") || strings.Contains(ref, "@{") || strings.HasPrefix(ref, "-") || !fs.ValidPath(ref) || ref == "."
	if ref != "" && malformed {
		return invalid(field, "must name a branch, tag or commit of this repository, such as main or fix/crash")
	}
	return nil
}

// CanonicalSHA lowers the case of a commit's id, and refuses one that is abbreviated:
// another commit can be made to share a prefix. It accepts "".
func CanonicalSHA(field string, sha *string) error {
	*sha = strings.ToLower(*sha)
	if n := len(*sha); n != 0 && n != 40 && n != 64 || strings.Trim(*sha, "0123456789abcdef") != "" {
		return invalid(field, "must be a commit's full SHA, as `mosaic git pr view` and `git rev-parse` print it")
	}
	return nil
}

// CanonicalLine trims a title or a name, and refuses one that is blank or is not one
// line. It accepts "".
func CanonicalLine(field string, text *string) error {
	given := *text != ""
	if *text = strings.TrimSpace(*text); given && *text == "" || strings.ContainsFunc(*text, unicode.IsControl) {
		return invalid(field, "must be one line of text, with no control characters")
	}
	return nil
}

// canonicalTitle is CanonicalLine for a title, which a forge would cut by its width.
func canonicalTitle(title *string) error {
	const widest = 250
	if err := CanonicalLine("title", title); err != nil || len(*title) <= widest || uniseg.StringWidth(*title) <= widest {
		return err
	}
	return invalid("title", "must be at most 250 characters long, counting wide ones twice")
}

// canonicalPath brings a path within a repository into its one spelling; the top is "".
func canonicalPath(field string, path *string) error {
	*path = strings.Trim(strings.TrimPrefix(*path, "./"), "/")
	if *path == "." {
		*path = ""
	}
	if *path != "" && !fs.ValidPath(*path) {
		return invalid(field, "must be a path from the top of the repository, with no .. in it")
	}
	return nil
}

// Short abbreviates a commit's id for a message.
func Short(sha string) string { return sha[:min(len(sha), 10)] }
