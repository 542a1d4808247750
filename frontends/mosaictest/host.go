package mosaictest

import (
	"io/fs"
	"os/exec"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/registry"
)

// withoutSystemFiles hides the machine's own topology, so that a test run inside a
// seat does not talk to that seat's broker.
type withoutSystemFiles struct{ fs.FS }

func (f withoutSystemFiles) Open(name string) (fs.File, error) {
	if "/"+name == registry.SystemTopologyPath {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return f.FS.Open(name)
}

// Git runs git in Dir, with the harness's home, and returns its trimmed output.
func (h *Harness) Git(args ...string) string {
	h.t.Helper()
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "init.defaultBranch=main"}
	cmd := exec.CommandContext(h.t.Context(), "git", slices.Concat(identity, args)...)
	cmd.Dir, cmd.Env = h.Dir, h.Host.Environ
	out, err := cmd.CombinedOutput()
	if err != nil {
		h.t.Fatalf("git %s: %v: %s", args[0], err, out)
	}
	return strings.TrimSpace(string(out))
}

// Checkout makes Dir a git checkout whose origin is the forge's repository.
func (h *Harness) Checkout() {
	h.t.Helper()
	h.Git("init", "--quiet")
	h.Git("remote", "add", "origin", h.Forge.URL+"/"+h.Repo.FullName+".git")
}
