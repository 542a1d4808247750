package checkout

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/renameio/v2"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/registry"
)

// Declare implements git.Checkout.
func (c Checkout) Declare(ctx context.Context, in git.DeclareInput) (git.Declared, error) {
	top := c.top()
	if top == "" {
		return git.Declared{}, envelope.Invalid.New("repo.no_checkout", "this folder is in no git checkout; change to one first")
	}
	declaration, err := c.choose(ctx, in)
	if err != nil {
		return git.Declared{}, err
	}
	existing, found, err := c.read(top)
	declared := git.Declared{Declaration: declaration, Path: existing.Path}
	switch {
	case err == nil && existing == declared:
		return declared, nil
	case found && !in.Force:
		return declared, envelope.Failed.New("file.exists", "%s holds another declaration; pass --force to replace it", existing.Path)
	}
	data, _ := json.Marshal(declaration, jsontext.WithIndent("  "))
	if err = os.MkdirAll(filepath.Dir(declared.Path), 0o777); err == nil {
		err = renameio.WriteFile(declared.Path, append(data, '\n'), 0o666)
	}
	if err != nil {
		return declared, envelope.Failed.New("file.unwritable", "cannot write the declaration: %w", err)
	}
	return declared, nil
}

// choose returns the one repository that fits both the input and a remote.
func (c Checkout) choose(ctx context.Context, in git.DeclareInput) (git.Declaration, error) {
	reg, err := c.Resolver.Registry()
	if err != nil {
		return git.Declaration{}, err
	}
	capability.Current(ctx).Add(reg.Warnings...)
	instances := reg.Gitea
	if in.Instance != "" || len(instances) == 0 {
		instance, err := reg.Instance(strings.ToLower(in.Instance))
		if err != nil {
			return git.Declaration{}, err
		}
		instances = []registry.Instance{instance}
	}
	found, err := c.candidates(ctx, instances, in.Remote)
	fitting := slices.DeleteFunc(slices.Clone(found), func(d git.Declaration) bool { return in.Repo != "" && d.Repo != in.Repo })
	switch {
	case err != nil:
		return git.Declaration{}, err
	case len(fitting) > 1:
		return git.Declaration{}, cannotInfer("the git remotes point to several repositories (%s); choose with --remote or --instance", describe(fitting))
	case len(fitting) == 0 && len(found) > 0:
		return git.Declaration{}, cannotInfer("no git remote points to %s (%s); add one, or leave --repo out", in.Repo, describe(found))
	case len(fitting) == 0:
		return git.Declaration{}, cannotInfer("no git remote points to a registered instance; add one, or name one on a separate SSH host with --remote")
	}
	if len(found) == 1 && in.Remote == "" {
		fitting[0].Remote = "" // other clones may call it something else
	}
	return fitting[0], nil
}
