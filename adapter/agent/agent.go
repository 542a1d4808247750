// Package agent finds and starts the programs of agent harnesses, and keeps their files.
package agent

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"github.com/mosaicstack/mosaic/adapter/internal/child"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/harness"
)

// Machine is the caller's file system. It implements hook.Machine.
type Machine struct{}

// Resolve returns a path without its links, or "" if nothing is there.
func (Machine) Resolve(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

// Write replaces a file in one step, and keeps its mode. It writes through a link, as dotfile managers make.
func (m Machine) Write(path string, data []byte) error {
	path = cmp.Or(m.Resolve(path), path)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

// Find returns the path of a harness on PATH, once it has shown a version that will do.
func Find(ctx context.Context, p harness.Program) (string, error) {
	path, err := exec.LookPath(p.Name)
	if err != nil {
		return "", p.Unavailable("program.missing", "is not on PATH")
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.WaitDelay = time.Second
	var stdout, stderr strings.Builder
	if err := child.Run(cmd, &stdout, &stderr); err != nil {
		return "", p.Unavailable("harness.broken", "does not start (`"+path+" --version`: "+err.Error()+")")
	}
	return path, p.CheckVersion(stdout.String() + " " + stderr.String())
}

// SearchPath returns the variable that makes the word mosaic mean this program, if PATH does not already.
func SearchPath() []string {
	self, _ := os.Executable()
	found, _ := exec.LookPath("mosaic")
	if filepath.Base(self) != "mosaic" || (Machine{}).Resolve(found) == (Machine{}).Resolve(self) {
		return nil
	}
	return []string{"PATH=" + filepath.Dir(self) + ":" + os.Getenv("PATH")}
}

// Exec makes the harness take this process's place. It returns only if that fails.
func Exec(path string, launch harness.Launch) error {
	environ := slices.DeleteFunc(os.Environ(), func(old string) bool {
		name, _, _ := strings.Cut(old, "=")
		return slices.ContainsFunc(launch.Env, func(added string) bool { return strings.HasPrefix(added, name+"=") })
	})
	err := syscall.Exec(path, append([]string{path}, launch.Args...), append(environ, launch.Env...))
	return envelope.Unavailable.New("harness.broken", "cannot run %s (%w); install it again", path, err)
}
