// Package fileledger keeps the ledger of local mode in owner-only files.
//
// Each key has one file, "<owner hash>-<key hash>.key". It is the key's lock, and
// each save appends the entry to it as a line of JSON, so a torn write leaves the
// line before. Each request has one file, "<digest>.req", with a line whenever a key
// that carries it may become unresolved, and another when it no longer is. A key
// that is released with no operation loses its file and, where it can, its lines.
package fileledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
)

// Ledger is an operation.Ledger in one folder, which it makes when first written to.
// Any number of processes may share it.
type Ledger struct {
	Dir string
}

var _ operation.Ledger = Ledger{}

const keySuffix, requestSuffix = ".key", ".req"

func hash(text string) string { return strings.TrimPrefix(envelope.Digest(text), "sha256:")[:32] }

func ownerPrefix(owner string) string { return hash(owner)[:16] + "-" }

func keyFile(owner, key string) string { return ownerPrefix(owner) + hash(key) + keySuffix }

// lastEntry returns the last whole line of a key's file.
func lastEntry(path string, data []byte) (operation.Entry, error) {
	for _, line := range slices.Backward(bytes.Split(data, []byte("\n"))) {
		var e operation.Entry
		if json.Unmarshal(line, &e) != nil || e.Version == 0 {
			continue
		}
		if e.Version > operation.FormatVersion {
			return e, fmt.Errorf("%s has format %d, which needs a newer mosaic", path, e.Version)
		}
		return e, nil
	}
	return operation.Entry{}, nil
}

func (l Ledger) read(name string) (operation.Entry, error) {
	path := filepath.Join(l.Dir, name)
	data, err := os.ReadFile(path)
	if err != nil {
		return operation.Entry{}, unlessMissing(err)
	}
	return lastEntry(path, data)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// indexed returns the entries of a request, oldest first, whose file and last noted
// state suit wanted.
func (l Ledger) indexed(digest string, wanted func(file string, state operation.State) bool) ([]operation.Entry, error) {
	data, err := os.ReadFile(filepath.Join(l.Dir, digest+requestSuffix))
	if err != nil {
		return nil, unlessMissing(err)
	}
	var files []string
	states := map[string]operation.State{}
	for line := range strings.Lines(string(data)) {
		if file, state, ok := strings.Cut(line, " "); ok && strings.HasSuffix(state, ".\n") {
			if _, seen := states[file]; !seen {
				files = append(files, file)
			}
			states[file] = operation.State(strings.TrimSuffix(state, ".\n"))
		}
	}
	var entries []operation.Entry
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return !wanted(file, states[file]) }) {
		e, err := l.read(file)
		if err != nil {
			return nil, err
		}
		if e.Digest == digest && listed(e) && wanted(file, e.State) {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func listed(e operation.Entry) bool { return e.State != operation.Free && e.State != operation.Alias }

// Unresolved implements operation.Ledger.
func (l Ledger) Unresolved(_ context.Context, owner, digest string) (string, error) {
	prefix := ownerPrefix(owner)
	entries, err := l.indexed(digest, func(file string, state operation.State) bool {
		return state.Unresolved() && strings.HasPrefix(file, prefix)
	})
	if len(entries) == 0 {
		return "", err
	}
	return entries[0].Key, nil
}

// Twins implements operation.Ledger.
func (l Ledger) Twins(_ context.Context, digest string) ([]operation.Entry, error) {
	return l.indexed(digest, func(string, operation.State) bool { return true })
}

// List implements operation.Ledger.
func (l Ledger) List(_ context.Context, owner string, unresolvedOnly bool, limit int) ([]operation.Entry, error) {
	files, err := l.newestFirst(ownerPrefix(owner))
	var entries []operation.Entry
	for i := 0; i < len(files) && err == nil; i++ {
		// A file is written after its entry is made, so no later file can hold a newer one.
		if len(entries) >= limit && files[i].ModTime().Add(time.Second).Before(entries[limit-1].CreatedAt) {
			break
		}
		var e operation.Entry
		if e, err = l.read(files[i].Name()); !listed(e) || unresolvedOnly && !e.State.Unresolved() {
			continue
		}
		if e.State == operation.Pending && !held(filepath.Join(l.Dir, files[i].Name())) {
			e.State = operation.Uncertain
		}
		at, _ := slices.BinarySearchFunc(entries, e, func(a, b operation.Entry) int { return b.CreatedAt.Compare(a.CreatedAt) })
		entries = slices.Insert(entries, at, e)
	}
	return entries[:min(len(entries), limit)], err
}

func (l Ledger) newestFirst(prefix string) ([]fs.FileInfo, error) {
	names, err := os.ReadDir(l.Dir)
	var files []fs.FileInfo
	for _, name := range names {
		if !strings.HasPrefix(name.Name(), prefix) {
			continue
		}
		if info, err := name.Info(); err == nil { // an unused key's file may have just gone
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files, unlessMissing(err)
}
