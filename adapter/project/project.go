package project

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/adapter/shell"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/rails"
	"github.com/mosaicstack/mosaic/registry"
)

// Project implements rails.Project. Its Folder is the project's root.
type Project struct {
	Folder
	host     registry.Host
	checkout bool
}

// repositoryVariables tie git to one repository, and git sets some for a hook. A test that
// inherited them and ran git in a folder of its own would change the user's repository.
var repositoryVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}

// Open returns the project around dir.
func Open(ctx context.Context, dir string, host registry.Host) Project {
	host.Environ = slices.DeleteFunc(slices.Clone(host.Environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repositoryVariables, name)
	})
	p := Project{Folder: Folder{disk.Disk{Dir: dir}.Abs(".")}, host: host}
	if root, err := p.git(ctx, "rev-parse", "--show-toplevel"); err == nil {
		p.Dir, p.checkout = root, true
	}
	return p
}

// Tree implements rails.Project.
func (p Project) Tree() rails.Tree {
	return rails.Tree{Files: os.DirFS(p.Dir), Shell: shell.Shell{Dir: p.Dir, Environ: p.host.Environ}}
}

// Installed implements rails.Project.
func (p Project) Installed(program string) bool {
	_, err := disk.Program(p.host, program)
	return err == nil
}

// Hooks implements rails.Project. A folder within the project is given from its root.
func (p Project) Hooks(ctx context.Context) (dir string, own bool, err error) {
	if !p.checkout {
		return "", false, nil
	}
	paths, err := p.git(ctx, "rev-parse", "--git-common-dir", "--git-path", "hooks")
	common, dir, _ := strings.Cut(paths, "\n")
	common, dir = disk.Real(p.abs(common)), disk.Real(p.abs(dir))
	if rel, ok := disk.Within(p.Dir, dir); ok {
		return rel, true, err
	}
	_, own = disk.Within(strings.TrimSuffix(common, "/.git"), dir) // the main worktree, or a bare repository
	return dir, own, err
}

// TreeAt implements rails.Project. It is the working tree if that holds the commit and
// nothing else, and otherwise a temporary clone.
func (p Project) TreeAt(ctx context.Context, revision string) (rails.Tree, func(), error) {
	commit, err := p.git(ctx, "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return rails.Tree{}, nil, envelope.Invalid.New("rails.unknown_commit", "git knows no such commit here; give a branch, a tag or a commit's id").At("commit")
	}
	head, _ := p.git(ctx, "rev-parse", "HEAD") // a new branch has none
	changes, err := p.git(ctx, "--no-optional-locks", "status", "--porcelain", "--untracked-files=normal")
	if err != nil || head == commit && changes == "" {
		return p.Tree(), func() {}, err
	}
	temporary, err := os.MkdirTemp("", "mosaic-rails-")
	if err != nil {
		return rails.Tree{}, nil, disk.Verdict(err)
	}
	clone, done := p, func() { _ = os.RemoveAll(temporary) }
	clone.Dir = filepath.Join(temporary, filepath.Base(p.Dir))
	if err := p.copyTo(ctx, clone, commit); err != nil {
		done()
		return rails.Tree{}, nil, err
	}
	return clone.Tree(), done, nil
}

// copyTo checks a commit out in clone, and links the installed packages into it.
func (p Project) copyTo(ctx context.Context, clone Project, commit string) error {
	if _, err := p.git(ctx, "clone", "--quiet", "--shared", "--no-checkout", "--", p.Dir, clone.Dir); err != nil {
		return err
	}
	if _, err := clone.git(ctx, "-c", "core.hooksPath=/dev/null", "checkout", "--quiet", "--detach", commit); err != nil {
		return err
	}
	untracked, err := p.git(ctx, "ls-files", "-z", "--others", "--directory")
	for path := range strings.SplitSeq(untracked, "\x00") {
		if slices.Contains([]string{"node_modules", ".venv", "venv"}, filepath.Base(path)) {
			_ = os.Symlink(p.abs(path), clone.abs(path)) // the commit may lack that folder's parent
		}
	}
	return err
}

func (p Project) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = p.Dir, p.host.Environ
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", envelope.Failed.New("git.failed", "git cannot do its part in this checkout").Quoting(string(exit.Stderr))
	}
	if err != nil {
		return "", envelope.Unavailable.New("program.missing", "git cannot be run (%w); install it", err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}
