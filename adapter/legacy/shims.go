// Package legacy changes the legacy tree and the units that call it. Whatever it takes
// out of use goes to the host's LegacyStoreDir, and nothing is deleted.
package legacy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/migrate"
	"github.com/mosaicstack/mosaic/registry"
)

// maxShim bounds a shim's text.
const maxShim = 1 << 20

// Tree implements migrate.Shims and migrate.Tree.
type Tree struct {
	Host registry.Host
	Disk disk.Disk
}

// root returns where the tree is, or was: its link may lead nowhere after a removal.
func (t Tree) root() string {
	way := append([]string{t.Host.LegacyToolsDir()}, disk.Hops(t.Host.LegacyToolsDir())...)
	return disk.Real(way[len(way)-1])
}

func (t Tree) original(script string) string {
	return filepath.Join(t.Host.LegacyStoreDir(), "originals", script)
}

// ReadShim returns the shim in a file, if that is one.
func ReadShim(path string) (migrate.Shim, bool) {
	f, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, int64(len(migrate.ShimHead)))) // what cannot be read is no shim
	if string(head) != migrate.ShimHead {
		return nil, false
	}
	text, _ := io.ReadAll(io.MultiReader(bytes.NewReader(head), io.LimitReader(f, maxShim)))
	return migrate.ParseShim(text)
}

// Installed implements migrate.Shims.
func (t Tree) Installed(ctx context.Context) (shims []migrate.Shim, err error) {
	root := t.root()
	err = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			if shim, ok := ReadShim(path); ok && path == filepath.Join(root, shim.Script()) {
				shims = append(shims, shim)
			}
		}
		return cmp.Or(err, ctx.Err())
	})
	if errors.Is(err, fs.ErrNotExist) {
		return shims, nil
	}
	return shims, err
}

// Install implements migrate.Shims.
func (t Tree) Install(ctx context.Context, script string, text []byte) (bool, error) {
	path := filepath.Join(t.root(), script)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if dir := filepath.Dir(path); err == nil && (!info.Mode().IsRegular() || disk.Real(dir) != dir) {
		err = envelope.Invalid.New("shim.not_a_script", "%s is no file of the tree's own, or is behind a linked folder; map the script itself", path)
	}
	if err != nil {
		return true, disk.Verdict(err)
	}
	return true, t.locked(ctx, func() error {
		if _, isShim := ReadShim(path); !isShim || isLink(path) {
			if err := t.keepOriginal(path, t.original(script)); err != nil {
				return err
			}
		}
		return t.Disk.Write(path, text, info.Mode().Perm())
	})
}

// keepOriginal gives the script a second name, so that its path is never empty. An
// earlier original, which something has since replaced in the tree, is kept too.
func (t Tree) keepOriginal(path, original string) error {
	script, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if earlier, err := os.Lstat(original); err == nil && os.SameFile(script, earlier) {
		return nil
	} else if err == nil {
		if err := t.Disk.Rename(original, original+"."+envelope.NewID()); err != nil {
			return err
		}
	}
	return t.Disk.Link(path, original)
}

// Remove implements migrate.Shims.
func (t Tree) Remove(ctx context.Context, script string) error {
	return t.locked(ctx, func() error {
		if !disk.Exists(t.original(script)) {
			return envelope.Failed.New("shim.no_original", "%s is missing, so the shim stays; copy the script there, or delete the shim yourself", t.original(script))
		}
		return t.Disk.Rename(t.original(script), filepath.Join(t.root(), script))
	})
}

func (t Tree) locked(ctx context.Context, change func() error) error {
	unlock, err := disk.Lock(ctx, t.Host.LegacyStoreDir())
	if err != nil {
		return err
	}
	defer unlock()
	return disk.Verdict(change())
}

func isLink(path string) bool { return len(disk.Hops(path)) > 0 }
