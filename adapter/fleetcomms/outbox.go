package fleetcomms

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/mosaicstack/mosaic/adapter/mailbox"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

const (
	// batchSize is the most messages, and the most markers, that go in one commit.
	batchSize = 100
	// batchBytes is the text after which a commit takes no more, so that a slow line can push it in time.
	batchBytes = 1 << 20
)

// markersDir holds the paths of the acknowledgments and announcements that are not yet
// pushed. Messages wait in the store itself, as queued.
func (t *Transport) markersDir() string { return filepath.Join(t.Dir, "markers") }

func (t *Transport) enqueue(path string) error {
	return mailbox.Save(filepath.Join(t.markersDir(), strings.TrimPrefix(envelope.Digest(path), "sha256:")), path)
}

func (t *Transport) backlogged() bool {
	waiting, _ := t.Waiting()
	markers, _ := mailbox.Names(t.markersDir())
	return len(waiting)+len(markers) > 0
}

// flush pushes for as long as that is needed. Calls take turns, and each takes along what
// the others have queued, so many senders share few pushes.
func (t *Transport) flush(ctx context.Context, needed func() bool) {
	if !needed() {
		return
	}
	turn, cancel := context.WithTimeout(ctx, reach)
	defer cancel()
	unlock, err := t.Lock(turn, "push")
	if err == nil {
		defer unlock()
	}
	for more := true; err == nil && more && needed(); {
		err = t.remote().contact(ctx, func(ctx context.Context) (err error) {
			more, err = t.pushBatch(ctx)
			return err
		})
	}
	if err != nil {
		capability.Current(ctx).Note("fleet.queued", "outgoing mail is kept, and a later comms call sends it: %s", envelope.Classify(err, "").Message)
	}
}

// pushBatch pushes the oldest of what waits, and reports whether it had to leave some.
func (t *Transport) pushBatch(ctx context.Context) (more bool, err error) {
	waiting, waitingErr := t.Waiting()
	messages, queuedErr := t.Queued(ctx, batchSize, waiting...)
	markers, markersErr := mailbox.Names(t.markersDir())
	if err := errors.Join(waitingErr, queuedErr, markersErr); err != nil {
		return false, err
	}
	markers = markers[:min(len(markers), batchSize)]
	var files []file
	var ids []string
	for size := 0; len(ids) < len(messages) && size < batchBytes; {
		m := messages[len(ids)]
		n := nameOf(m, t.Site)
		size += len(m.Body)
		files, ids = append(files, file{messagesDir + "/" + n.String(), encode(m, n)}), append(ids, m.ID)
	}
	for _, name := range markers {
		if path := ""; mailbox.Load(filepath.Join(t.markersDir(), name), &path) == nil {
			files = append(files, file{path, marker})
		}
	}
	if len(files) > 0 {
		w := writer{repo: t.repo("out.git"), url: t.URL, site: t.Site}
		if err := w.publish(ctx, files); err != nil {
			return false, err
		}
	}
	for _, name := range markers {
		_ = os.Remove(filepath.Join(t.markersDir(), name)) // one that is left is pushed again, to no effect
	}
	more = len(ids) < len(messages) || max(len(messages), len(markers)) == batchSize
	return more, t.Advance(ctx, comms.Delivered, ids...)
}
