package sandbox

import (
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// maxGitConfig is how much of a checkout's configuration is searched.
const maxGitConfig = 1 << 20

// refuseGitCredential fails if dir is a checkout whose configuration holds a credential.
// It searches the text, because a seat can read comments too, and never quotes it.
func refuseGitCredential(dir string) error {
	path := filepath.Join(dir, ".git", "config")
	text := head(path, maxGitConfig)
	if len(text) == 0 {
		return nil
	}
	for _, kind := range []struct{ pattern, what, fix string }{
		{`://[^/\s:]*:[^/\s]+@`, "a URL with a password", "take the user and password out of it, as with `git remote set-url`"},
		{`(?im)(^|[\s\]#;])extraheader[ \t]*=[ \t]*[^\s]`, "an http extraheader", "delete that line with `git config --edit`"},
	} {
		if regexp.MustCompile(kind.pattern).Match(text) {
			return envelope.Invalid.New("seat.exposes", "%s has %s, which the seat could read; %s: mosaicd signs in for the seat", path, kind.what, kind.fix)
		}
	}
	return nil
}

// head returns the start of a regular file, or nothing if there is none to read.
func head(path string, limit int64) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, limit)) // the seat could read no more
	return text
}
