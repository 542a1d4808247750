//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
)

// writer posts numbered comments on its own issue, and repeats each key until the
// daemon itself has given a final answer, and then once more.
type writer struct {
	issue        int
	acknowledged map[string]int64 // comment ids by text
	receipts     []string
	interrupted  int
}

func (w *writer) run(t *testing.T, client capability.Invoker, repo git.Repo, done *atomic.Bool) {
	for n := 0; !done.Load(); n++ {
		text := fmt.Sprintf("comment-%d-%d", w.issue, n)
		for answers := 0; answers < 2 && t.Context().Err() == nil; {
			res, _ := git.IssueComment.Call(t.Context(), client, git.CommentInput{Repo: repo, Number: w.issue, Body: capability.Private(text)}, capability.WithKey(text))
			if res.Audit.Recorded {
				w.receipts = append(w.receipts, res.Audit.EventID)
			}
			switch earlier, known := w.acknowledged[text]; {
			case res.Has("broker.no_reply"), res.Status == envelope.Uncertain && (res.Has("audit.unwritable") || res.Has("store.unconfirmed")):
				w.interrupted++
			case res.Status == envelope.Unavailable:
				time.Sleep(5 * time.Millisecond)
			case res.Status == envelope.Succeeded && (!known || earlier == res.Data.ID):
				w.acknowledged[text] = res.Data.ID
				answers++
			case res.Status == envelope.Uncertain && !known: // killed between the ledger and the send
				answers++
			default:
				t.Errorf("%s: %s: %v", text, res.Status, res.Diagnostics)
				return
			}
		}
	}
}

// It runs alone, since it keeps the shared Gitea busy.
func TestTwoHundredKills(t *testing.T) {
	d, random := deploy(t, nil), rand.New(rand.NewPCG(200, 16))
	host, _ := d.SeatHost("dev")
	d.writeThrough(t, func() capability.Invoker { return launch.Client(t.Context(), host) }, 200, func(int) {
		time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
		_ = d.Signal(syscall.SIGKILL)
		is.New(t).NoErr(d.Start(t.Context()))
	})
}

// writeThrough has sixteen writers comment while so many disasters strike. No comment may be
// stored twice, and no receipt lost.
func (d deployment) writeThrough(t *testing.T, connect func() capability.Invoker, disasters int, strike func(n int)) {
	is, forge := is.New(t), d.dev.Forge
	writers := make([]*writer, 16)
	for i := range writers {
		writers[i] = &writer{issue: forge.AddIssue(gittest.Issue{Title: "Thread"}), acknowledged: map[string]int64{}}
	}
	var done atomic.Bool
	var wg sync.WaitGroup
	for _, w := range writers {
		wg.Go(func() { w.run(t, connect(), d.dev.Repo, &done) })
	}
	for n := range disasters {
		strike(n)
	}
	done.Store(true)
	wg.Wait()

	var receipts []string
	var stored, acknowledged, interrupted int
	for _, w := range writers {
		texts := forge.Comments(w.issue)
		is.Equal(len(slices.Compact(slices.Sorted(slices.Values(texts)))), len(texts)) // none twice
		for text := range w.acknowledged {
			is.True(slices.Contains(texts, text))
		}
		receipts = append(receipts, w.receipts...)
		stored, acknowledged, interrupted = stored+len(texts), acknowledged+len(w.acknowledged), interrupted+w.interrupted
	}
	verified := dataOf[audit.Verified](t, d.operator.piping(strings.Join(receipts, "\n")).call("audit", "trail", "verify", "--checkpoint", "-"))
	is.Equal(verified.Receipts, len(receipts))
	is.True(acknowledged >= len(writers) && interrupted >= disasters) // the kills did land among writes
	t.Logf("%d comments stored, %d acknowledged, %d calls interrupted, %d receipts, %d records", stored, acknowledged, interrupted, len(receipts), verified.Records)
}
