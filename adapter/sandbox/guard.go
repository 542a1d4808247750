package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/seat"
)

// keepsSecrets lists where a home keeps credentials.
var keepsSecrets = []string{
	".config/mosaic", ".local/state/mosaic", ".ssh", ".gnupg", ".aws", ".kube", ".docker", ".config/tea", ".config/gh",
	".netrc", ".git-credentials", ".config/git",
}

// private returns the paths, without links, that hold credentials or the sockets of
// brokers, tmux and container runtimes.
func (s Sandbox) private(b seat.Boundary) (paths []string) {
	tmux := fmt.Sprint("tmux-", os.Getuid())
	candidates := append([]string{"/run", "/proc", "/sys", "/dev", "/tmp/" + tmux, s.Host.Getenv("XDG_RUNTIME_DIR"), s.Host.Getenv("SSH_AUTH_SOCK")}, b.Private...)
	candidates = append(candidates, filepath.Join(s.Host.Getenv("TMUX_TMPDIR"), tmux))
	for _, name := range keepsSecrets {
		candidates = append(candidates, filepath.Join(s.Host.Home, name))
	}
	for _, path := range candidates {
		if filepath.IsAbs(path) {
			paths = append(paths, withoutLinks(path))
		}
	}
	return paths
}

// withoutLinks resolves as much of path as exists.
func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Join(withoutLinks(filepath.Dir(path)), filepath.Base(path))
}

func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// guard adds the plan's folders to the system's, refuses any that would undo the
// boundary, and adds the seat's socket and the program.
func (s Sandbox) guard(plan seat.Plan, mounts []mount) ([]mount, error) {
	for _, path := range plan.ReadOnly {
		mounts = append(mounts, mount{from: path, to: filepath.Clean(path)})
	}
	if plan.Workspace != "" {
		mounts = append(mounts, mount{plan.Workspace, workspaceDir, true})
	}
	private := s.private(plan.Boundary)
	for i, m := range mounts {
		source, err := filepath.EvalSymlinks(m.from)
		if err != nil {
			return nil, envelope.Invalid.New("seat.no_folder", "cannot give the seat %s (%w); create it, or check its path", m.from, errors.Unwrap(err))
		}
		if exposed := s.exposes(source, m.writable, private); exposed != "" {
			return nil, envelope.Invalid.New("seat.exposes", "giving the seat %s would expose %s; choose a folder that holds only the seat's work", m.from, exposed)
		}
		if info, err := os.Stat(source); err == nil && m.writable && !info.IsDir() {
			return nil, envelope.Invalid.New("seat.no_folder", "the workspace %s is not a folder; name the folder that holds the seat's work", m.from)
		}
		if err := refuseGitCredential(source); err != nil {
			return nil, err
		}
		mounts[i].from = source
	}
	return append(mounts, mount{from: filepath.Dir(plan.Socket), to: socketDir}, mount{from: s.Program, to: programPath}), nil
}

// exposes returns what a seat must not get and would get with dir, or "".
func (s Sandbox) exposes(dir string, writable bool, private []string) string {
	if i := slices.IndexFunc(private, func(path string) bool { return within(path, dir) || within(dir, path) }); i >= 0 {
		return private[i]
	}
	if writable && within(withoutLinks(s.Program), dir) { // the seat could replace what the operator runs next
		return s.Program
	}
	for _, name := range []string{".ssh", ".config/mosaic"} { // another user's home
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}
