// Package pinned hashes trees, and runs programs from a verified copy of one.
package pinned

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/integrity"
)

// Trees implements integrity.Trees.
type Trees struct {
	disk.Disk
	// copyTo, if set, is a folder that gets the very bytes that Scan hashes.
	copyTo string
}

// Locate implements integrity.Trees.
func (t Trees) Locate(in integrity.TreeInput) (integrity.TreeInput, error) {
	in.Dir, in.Pins = t.Abs(in.Dir), t.Abs(in.Pins)
	tree, err := os.Stat(in.Dir)
	if err == nil && !tree.IsDir() {
		return in, envelope.Invalid.New("input.invalid", "%s is no folder; give the tree that holds it", in.Dir).At("dir")
	} else if err != nil {
		return in, envelope.Invalid.New("input.invalid", "cannot open the tree %s: %w", in.Dir, errors.Unwrap(err)).At("dir")
	}
	if passesThrough(tree, in.Pins, map[string]bool{}) {
		return in, envelope.Invalid.New("integrity.pins_inside", "%s is in the tree, so one change could replace both; keep the pins outside it", in.Pins).At("pins")
	}
	return in, nil
}

// passesThrough reports whether the way to path leads through tree, by any link.
func passesThrough(tree fs.FileInfo, path string, seen map[string]bool) bool {
	for ; !seen[path]; path = filepath.Dir(path) {
		seen[path] = true
		if info, err := os.Stat(path); err == nil && os.SameFile(info, tree) {
			return true
		}
		if slices.ContainsFunc(disk.Hops(path), func(hop string) bool { return passesThrough(tree, hop, seen) }) {
			return true
		}
	}
	return false
}

// Scan implements integrity.Trees.
func (t Trees) Scan(ctx context.Context, dir string) (pins []integrity.Pin, failure error) {
	var mu sync.Mutex
	root := disk.Real(dir)
	add := func(path string, pin integrity.Pin, err error) bool {
		rel, _ := disk.Within(root, path)
		pin.Path = integrity.Spell(rel)
		mu.Lock()
		defer mu.Unlock()
		if pins = append(pins, pin); err != nil && failure == nil {
			failure = envelope.Failed.New("integrity.unreadable", "cannot read %s (%w), so the tree is not verified; check its owner and mode", path, err)
		}
		return err == nil
	}
	err := disk.Walker{
		Enter: func(path string) bool {
			return add(path, integrity.Pin{Kind: integrity.Folder}, t.copyFolder(root, path))
		},
		Fail: func(path string, err error) { add(path, integrity.Pin{}, err) },
		Visit: func(e disk.Entry, buffer []byte) {
			pin, err := t.pin(ctx, root, e, buffer)
			add(e.Path, pin, err)
		},
	}.Walk(ctx, root)
	slices.SortFunc(pins, func(a, b integrity.Pin) int { return cmp.Compare(a.Path, b.Path) })
	return pins, cmp.Or(err, failure)
}

func (t Trees) pin(ctx context.Context, root string, e disk.Entry, buffer []byte) (integrity.Pin, error) {
	switch {
	case e.Type.IsRegular():
		return t.pinFile(ctx, root, e, buffer)
	case e.Type != fs.ModeSymlink:
		return integrity.Pin{Kind: integrity.Special}, nil
	}
	target, err := os.Readlink(e.Path)
	if err == nil {
		err = t.copyLink(root, e.Path, target)
	}
	return integrity.Pin{Kind: integrity.Link, Target: integrity.Spell(target)}, err
}

func (t Trees) pinFile(ctx context.Context, root string, e disk.Entry, buffer []byte) (pin integrity.Pin, err error) {
	f, err := e.Open(ctx)
	if err != nil {
		return pin, err
	}
	defer f.Close()
	executable, err := f.Executable()
	if pin.Kind = integrity.File; executable {
		pin.Kind = integrity.Executable
	}
	hash := sha256.New()
	if err == nil && t.copyTo != "" {
		err = t.copyFile(root, e.Path, executable, io.TeeReader(f, hash))
	} else if err == nil {
		_, err = io.CopyBuffer(hash, f, buffer)
	}
	pin.Digest = "sha256:" + hex.EncodeToString(hash.Sum(nil))
	return pin, err
}
