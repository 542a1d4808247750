package fleetcomms

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/adapter/mailbox"
	"github.com/mosaicstack/mosaic/capability/comms"
)

// branchSize is how many files go on one branch. It bounds the cost of a commit, and the
// size of the writer's repository.
const branchSize = 1000

// file is something to add to the shared repository.
type file struct{ path, content string }

// writer adds files on a branch that nobody else writes to, so no push ever races another.
type writer struct {
	repo
	url, site string
	state     writerState
}

type writerState struct {
	Branch string `json:"branch"`
	Files  int    `json:"files"`
	// Staged holds the paths of the last attempt, so that another adds no second commit.
	Staged []string `json:"staged"`
}

// publish commits files and pushes them. Whatever is wrong with its branch, on either
// side, a new branch cures.
func (w *writer) publish(ctx context.Context, files []file) error {
	if mailbox.Load(w.statePath(), &w.state) == nil && w.state.Files < branchSize {
		if broken, err := w.attempt(ctx, files); !broken || ctx.Err() != nil {
			return err
		}
	}
	w.state = writerState{Branch: fmt.Sprintf("mosaic/%s/%s-%s", w.site, time.Now().UTC().Format("20060102"), comms.NewID()[:10])}
	if err := w.reset(ctx); err != nil {
		return err
	}
	_, err := w.attempt(ctx, files)
	return err
}

// attempt also reports whether the branch is at fault, and not the way to the remote.
func (w *writer) attempt(ctx context.Context, files []file) (broken bool, err error) {
	if err := w.commit(ctx, files); err != nil {
		return true, err
	}
	out, err := w.git(ctx, "", "push", "--porcelain", "--no-signed", "--no-follow-tags", "--", w.url, "refs/heads/out:refs/heads/"+w.state.Branch)
	if err == nil {
		return false, nil
	}
	if strings.Contains(out, "\n!\t") { // the remote answered, and refused
		return true, err
	}
	_, damage := w.git(ctx, "", "rev-list", "--quiet", "--objects", "refs/heads/out")
	return damage != nil, err
}

// commit needs no work tree and no index, and gives git every body on standard input.
func (w *writer) commit(ctx context.Context, files []file) error {
	var changes strings.Builder
	var staged []string
	added := 0
	for _, f := range files {
		if staged = append(staged, f.path); !slices.Contains(w.state.Staged, f.path) {
			fmt.Fprintf(&changes, "M 100644 inline %s\ndata %d\n%s\n", f.path, len(f.content), f.content)
			added++
		}
	}
	if added == 0 {
		return nil
	}
	title, parent := "Mail from "+w.site+"\n", ""
	if w.state.Files > 0 {
		parent = "from refs/heads/out^0\n"
	}
	stream := fmt.Sprintf("commit refs/heads/out\ncommitter mosaic <mosaic@%s.invalid> %d +0000\ndata %d\n%s%s%s\ndone\n",
		w.site, time.Now().Unix(), len(title), title, parent, changes.String())
	if _, err := w.git(ctx, stream, "fast-import", "--quiet", "--done"); err != nil {
		return err
	}
	w.state.Files, w.state.Staged = w.state.Files+added, staged
	return mailbox.Save(w.statePath(), w.state)
}
