package sandbox

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/seat"
)

// maxGitConfig is how much of a checkout's configuration is searched.
const maxGitConfig = 1 << 20

// maxRemotes is how many of a checkout's URLs are led to the relay.
const maxRemotes = 64

// gitConfig leads each forge's usual URLs to the relay. A clone still stores the usual one. Git
// matches only prefixes, so a user's name or an SSH port is known only from the given remotes.
func gitConfig(b seat.Boundary, remotes []string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "[user]\n\tname = %s\n\temail = %[1]s@seat.invalid\n", b.Seat)
	for _, name := range slices.Sorted(maps.Keys(b.Forges)) {
		forge, err := url.Parse(b.Forges[name])
		if err != nil {
			continue
		}
		prefixes := []string{b.Forges[name] + "/", "git@" + forge.Hostname() + ":", "ssh://git@" + forge.Hostname() + "/"}
		if len(remotes) > 0 {
			prefixes = append(prefixes, spellings(forge, remotes)...)
		}
		fmt.Fprintf(&text, "[url %q]\n", relayed(name)+"/")
		for _, prefix := range slices.Compact(slices.Sorted(slices.Values(prefixes))) {
			fmt.Fprintf(&text, "\tinsteadOf = %q\n", prefix)
		}
	}
	return text.String()
}

// spellings returns what stands before owner/name in each remote that is on the forge.
func spellings(forge *url.URL, remotes []string) (prefixes []string) {
	const user = `(?:[\w.%+-]+@)?`
	host := regexp.QuoteMeta(strings.TrimSuffix(forge.Host, ":"+forge.Port()))
	http := forge.Scheme + "://" + user + regexp.QuoteMeta(forge.Host+forge.EscapedPath()) + "/"
	spelling := regexp.MustCompile(`(?i)^(` + http + `|ssh://` + user + host + `(?::\d+)?/|` + user + host + `:)[^/]+/[^/]+/?$`)
	for _, remote := range remotes {
		if match := spelling.FindStringSubmatch(remote); match != nil {
			prefixes = append(prefixes, match[1])
		}
	}
	return prefixes
}

// remotesOf returns the URLs in the configuration of the checkout at dir. That file is a seat's
// to write, so git gets it only as text to parse: outside the checkout, and following no include.
func remotesOf(dir string) (urls []string) {
	if dir == "" {
		return nil
	}
	text := head(filepath.Join(dir, ".git", "config"), maxGitConfig)
	if !bytes.Contains(bytes.ToLower(text), []byte("url")) {
		return nil
	}
	cmd := exec.Command("git", "config", "--file", "-", "--no-includes", "--null", "--get-regexp", `\.(push)?url$`)
	cmd.Dir, cmd.Env, cmd.Stdin = "/", []string{}, bytes.NewReader(text)
	out, _ := cmd.Output() // what git cannot read here, it cannot use in the seat
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if _, value, ok := strings.Cut(entry, "\n"); ok && len(urls) < maxRemotes {
			urls = append(urls, value)
		}
	}
	return urls
}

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
		{`://[^/\s:@]{40,}@`, "a URL with a token as its user", "take the token out of it, as with `git remote set-url`"},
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
