package fleetcomms

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mosaicstack/mosaic/adapter/mailbox"
)

// emptyTree is what a branch is compared with when it is first seen.
const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// tips holds a commit for each branch.
type tips map[string]string

// reader follows every branch of the shared repository, whoever writes to it. It looks
// only at what has changed since its last pull.
type reader struct {
	repo
	remote
	site  string
	store mailbox.Store
}

// pull brings the store up to date.
func (r reader) pull(ctx context.Context) error {
	var seen tips
	if mailbox.Load(r.statePath(), &seen) != nil {
		return r.start(ctx)
	}
	now, err := r.remoteTips(ctx)
	if err != nil || maps.Equal(now, seen) {
		return err
	}
	// The remote has just answered, so a failure now is most likely this copy's.
	if err = r.catchUp(ctx, seen); err != nil && ctx.Err() == nil {
		return r.start(ctx)
	}
	return err
}

// start reads everything. The store recognises what it has had before.
func (r reader) start(ctx context.Context) error {
	if err := r.reset(ctx); err != nil {
		return err
	}
	if err := mailbox.Save(r.statePath(), tips{}); err != nil {
		return err
	}
	if now, err := r.remoteTips(ctx); err != nil || len(now) == 0 {
		return err
	}
	return r.catchUp(ctx, nil)
}

func (r reader) remoteTips(ctx context.Context) (all tips, err error) {
	err = r.contact(ctx, func(ctx context.Context) (err error) {
		all, err = parseTips(r.git(ctx, "", "ls-remote", "--heads", "--", r.url))
		return err
	})
	return all, err
}

func parseTips(out string, err error) (tips, error) {
	all := tips{}
	for line := range strings.Lines(out) {
		// A name may hold any space but ASCII's, and bytes that JSON would not keep.
		if commit, name, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "\t"); ok {
			if !utf8.ValidString(name) {
				name = strconv.Quote(name)
			}
			all[name] = commit
		}
	}
	return all, err
}

func (r reader) catchUp(ctx context.Context, seen tips) error {
	if _, err := r.git(ctx, "", "fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--", r.url, "+refs/heads/*:refs/heads/*"); err != nil {
		return err
	}
	now, err := parseTips(r.git(ctx, "", "for-each-ref", "--format=%(objectname)\t%(refname)", "refs/heads"))
	if err != nil {
		return err
	}
	sorter := sorter{site: r.site}
	for _, branch := range slices.Sorted(maps.Keys(now)) {
		if err := r.compare(ctx, seen[branch], now[branch], &sorter); err != nil {
			return err
		}
	}
	if err := r.blobs(ctx, sorter.blobs, sorter.read); err != nil {
		return err
	}
	if err := r.store.Import(ctx, sorter.batch); err != nil {
		return err
	}
	return mailbox.Save(r.statePath(), now)
}

// compare passes the files that differ between two commits to a sorter.
func (r reader) compare(ctx context.Context, old, tip string, s *sorter) error {
	if old == tip {
		return nil
	}
	if old == "" {
		old = emptyTree
	}
	out, err := r.git(ctx, "", "diff-tree", "-r", "-z", "--no-renames", old, tip, "--", messagesDir, acksDir, seatsDir)
	// Each change is ":oldmode newmode oldblob newblob status", and then its path.
	for change := range slices.Chunk(strings.Split(out, "\x00"), 2) {
		if fields := strings.Fields(change[0]); len(fields) == 5 && len(change) == 2 {
			s.add(change[1], fields[1], fields[3])
		}
	}
	return err
}
