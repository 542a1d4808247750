package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// git runs on the host, without hooks. It may touch the operator's repository and the clean
// one, but never the agent's or the gates'. It checks nothing out.
func (w *Worker) git(ctx context.Context, dir string, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", slices.Concat([]string{
		"-C", dir, "-c", "core.hooksPath=/dev/null", "-c", "fetch.recurseSubmodules=no", "-c", "maintenance.auto=false",
	}, args)...)
	cmd.Env = []string{"HOME=" + w.Sandbox.Host.Home, "PATH=" + w.Sandbox.Host.Getenv("PATH")}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(string(out)))
	}
	return nil
}

// openRepo checks the local repository, or makes the worker's own.
func (w *Worker) openRepo(ctx context.Context) error {
	if w.Repo == "" {
		w.Repo = w.Sandbox.Host.WorkerRepo()
		if _, err := os.Stat(w.Repo); errors.Is(err, fs.ErrNotExist) {
			fresh := w.Repo + "." + envelope.NewID()
			defer os.RemoveAll(fresh)
			if err := errors.Join(os.MkdirAll(fresh, 0o700), w.git(ctx, fresh, "init", "-q", "--bare", "--template=")); err != nil {
				return envelope.Unavailable.New("worker.no_repo", "cannot make %s: %w", w.Repo, err)
			}
			_ = os.Rename(fresh, w.Repo) // another worker may have been quicker
		}
	}
	if err := w.git(ctx, "/", "ls-remote", w.Repo, "HEAD"); err != nil {
		return envelope.Invalid.New("worker.no_repo", "%s is not the top of a git repository; give --checkout one, or leave it out", w.Repo).At("checkout")
	}
	return nil
}

// borrow fills the clean repository from the local one: with the base, if there is any, and with branches.
func (a *attempt) borrow(ctx context.Context, branches []string) error {
	if err := a.git(ctx, a.clean.dir, "init", "-q", "--template="); err != nil {
		return err
	}
	var refs []string
	if a.task.Base != "" || a.git(ctx, a.Repo, "rev-parse", "--verify", "HEAD") == nil {
		refs = append(refs, a.base()+":refs/mosaic/base")
	}
	for _, branch := range branches {
		refs = append(refs, "refs/heads/"+branch+":refs/mosaic/work/"+branch)
	}
	if len(refs) == 0 {
		return nil
	}
	if err := a.git(ctx, a.clean.dir, append([]string{"fetch", "-q", "--no-tags", "--update-shallow", "--", a.Repo}, refs...)...); err != nil {
		return &setback{reason: fmt.Sprintf("the worker's repository lacks the base or a dependency's branch (%v)", err)}
	}
	return nil
}

// publish adds the attempt's branch to the local repository, if git finds its objects sound.
func (a *attempt) publish(ctx context.Context) error {
	ref := "refs/heads/" + a.branch()
	if err := a.git(ctx, a.Repo, "-c", "fetch.fsckObjects=true", "fetch", "-q", "--no-tags", "--no-write-fetch-head", "--", a.clean.dir, ref+":"+ref); err != nil {
		return &setback{reason: fmt.Sprintf("the worker's repository did not take the work (%v)", err)}
	}
	return nil
}

// takeFolder returns an empty folder that is this worker's until release, or until its process
// ends. So a worker clears up after one that was killed.
func takeFolder(parent, seat string) (dir string, release func(), err error) {
	for i := 1; err == nil; i++ {
		dir = filepath.Join(parent, fmt.Sprintf("%s-%d", filepath.Base(seat), i))
		var lock *os.File
		if err = os.MkdirAll(dir, 0o700); err == nil {
			lock, err = os.Open(dir)
		}
		if err != nil {
			break
		}
		if err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			if err = empty(dir); err == nil {
				return dir, func() { _ = lock.Close() }, nil
			}
		}
		if _ = lock.Close(); errors.Is(err, syscall.EWOULDBLOCK) {
			err = nil
		}
	}
	return "", nil, envelope.Unavailable.New("worker.no_folder", "cannot use %s (%w); choose another with --dir", dir, err)
}

// empty removes all that is in dir, also what a task has made read-only. It follows no link.
func empty(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what is in its way
		}
		return nil
	})
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	return err
}
