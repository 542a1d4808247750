// Package checkout knows the caller's git working tree: its declaration, its remotes,
// and so the repository that a command means when it names none.
package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/textfile"
	"github.com/mosaicstack/mosaic/registry"
)

const declarationFile = ".mosaic/repo.json"

// Checkout is the working tree around a folder.
type Checkout struct {
	// Dir is the folder; empty means the process's own.
	Dir      string
	Resolver *registry.Resolver
}

// Infer returns the declared repository, if a remote agrees with the declaration.
// A non-empty instance must be the declared one.
func (c Checkout) Infer(ctx context.Context, reg registry.Registry, instance string) (git.Repo, error) {
	declared, err := c.declaration(ctx)
	if err != nil {
		return git.Repo{}, err
	}
	if instance != "" && !strings.EqualFold(instance, declared.Instance) {
		return git.Repo{}, cannotInfer("%s declares the instance %q; for another, pass --repo too", declared.Path, declared.Instance)
	}
	home, err := reg.Instance(declared.Instance)
	if err != nil {
		return git.Repo{}, err
	}
	found, err := c.candidates(ctx, []registry.Instance{home}, declared.Remote)
	switch {
	case err != nil:
		return git.Repo{}, err
	case len(found) > 1:
		return git.Repo{}, cannotInfer("the git remotes point to several repositories (%s); pass --repo, or run `mosaic git repo declare --remote NAME --force`", describe(found))
	case len(found) == 0 || found[0].Repo != declared.Repo:
		return git.Repo{}, cannotInfer("%s declares %s on %s, but no git remote agrees; pass --repo, or run `mosaic git repo declare --force`", declared.Path, declared.Repo, declared.Instance)
	}
	return git.Repo{Instance: declared.Instance, FullName: declared.Repo}, nil
}

// Declared is Infer for a command that can do without a repository. A declaration that is
// wrong is found, and comes with its error.
func (c Checkout) Declared(ctx context.Context, instance string) (repo git.Repo, found bool, err error) {
	if _, err := c.declaration(ctx); envelope.CodeOf(err) == codeNotInferred {
		return repo, false, nil
	}
	reg, err := c.Resolver.Registry()
	if err == nil {
		repo, err = c.Infer(ctx, reg, instance)
	}
	return repo, true, err
}

const codeNotInferred = "repo.not_inferred"

func cannotInfer(format string, args ...any) error {
	return envelope.Invalid.New(codeNotInferred, format, args...).At("repo")
}

// top returns the top of the working tree, or "" outside one.
func (c Checkout) top() string {
	dir, err := filepath.Abs(c.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	for ; err == nil; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// declaration reads the working tree's file. A linked worktree lacks one that was not
// committed, and then has that of the main tree.
func (c Checkout) declaration(ctx context.Context) (git.Declared, error) {
	top := c.top()
	if top == "" {
		return git.Declared{}, cannotInfer("repo is required outside a git checkout; pass --repo owner/name")
	}
	declared, found, err := c.read(top)
	if !found {
		if common, _ := c.git(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir"); filepath.Base(common) == ".git" {
			declared, found, err = c.read(filepath.Dir(common))
		}
	}
	if !found {
		return declared, cannotInfer("repo is required; pass --repo owner/name, or run `mosaic git repo declare` once in this checkout")
	}
	return declared, err
}

func (c Checkout) read(top string) (declared git.Declared, found bool, err error) {
	declared.Path = filepath.Join(top, declarationFile)
	data, found, err := c.Resolver.Host.ReadFile(declared.Path)
	if err != nil || !found {
		return declared, found, err
	}
	if err = textfile.JSON(data, &declared.Declaration); err == nil {
		declared.Repo, err = git.CanonicalRepo(declared.Repo)
		declared.Instance = strings.ToLower(declared.Instance)
		if err != nil || declared.SchemaVersion != 1 || !registry.ValidInstanceName(declared.Instance) {
			err = errors.New("it needs schemaVersion 1, an instance, and a repo as owner/name")
		}
	}
	if err != nil {
		return declared, true, envelope.Invalid.New("repo.invalid_declaration", "%s: %w; correct it, or run `mosaic git repo declare --force`", declared.Path, err).At("repo")
	}
	return declared, true, nil
}

// candidates returns each repository on the instances that a remote points to, once.
// A non-empty name selects one remote.
func (c Checkout) candidates(ctx context.Context, instances []registry.Instance, name string) (found []git.Declaration, err error) {
	listing, err := c.git(ctx, "remote", "--verbose") // unlike the configuration, this applies insteadOf
	for line := range strings.Lines(listing) {
		words := strings.Fields(line)
		if len(words) < 3 || words[2] != "(fetch)" || name != "" && words[0] != name {
			continue
		}
		remote, ok := parseAddress(words[1])
		for _, instance := range instances {
			same := func(d git.Declaration) bool { return d.Instance == instance.Name && d.Repo == remote.repo }
			on := func(url string) bool { return url != "" && remote.on(ctx, c, url, name != "") }
			if ok && !slices.ContainsFunc(found, same) && slices.ContainsFunc(slices.Compact([]string{instance.URL.Value, instance.FileURL}), on) {
				found = append(found, git.Declaration{SchemaVersion: 1, Instance: instance.Name, Repo: remote.repo, Remote: words[0]})
			}
		}
	}
	return found, err
}

func describe(candidates []git.Declaration) string {
	words := make([]string, len(candidates))
	for i, d := range candidates {
		words[i] = fmt.Sprintf("%s is %s on %s", d.Remote, d.Repo, d.Instance)
	}
	return strings.Join(words, ", ")
}

func (c Checkout) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = c.Dir, c.Resolver.Host.Environ
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		first, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return "", cannotInfer("git cannot read this checkout (%s); pass --repo", cmp.Or(first, exit.String()))
	}
	if err != nil {
		return "", cannotInfer("git cannot be run (%v); install it, or pass --repo", err)
	}
	return strings.TrimSpace(string(out)), nil
}
