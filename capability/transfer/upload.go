package transfer

import (
	"context"
	"sync"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

const lookupTimeout = 30 * time.Second

// batch is one push. Its pack can be read only once, so the calls for its refs run side
// by side, and those that are allowed meet here and are sent together.
type batch struct {
	pack Pack
	// allowed has a place for each ref, which stays zero if its call ends without sending.
	allowed   []Update
	undecided sync.WaitGroup

	lookUp, push sync.Once
	head         Ref
	headErr      error
	report       Report
	pushErr      error
}

// share is one call's part in a batch.
type share struct {
	batch  *batch
	index  int
	decide func()
}

type shareKey struct{}

func newShares(pack Pack, n int) (*batch, []share) {
	b, shares := &batch{pack: pack, allowed: make([]Update, n)}, make([]share, n)
	b.undecided.Add(n)
	for i := range shares {
		shares[i] = share{b, i, sync.OnceFunc(b.undecided.Done)}
	}
	return b, shares
}

// shareOf returns the running call's share. A call outside an Upload is a batch of its own.
func shareOf(ctx context.Context) share {
	if s, ok := ctx.Value(shareKey{}).(share); ok {
		return s
	}
	_, shares := newShares(Pack{}, 1)
	return shares[0]
}

func (s share) head(ctx context.Context, remote Remote, repo string) (Ref, error) {
	b := s.batch
	b.lookUp.Do(func() {
		ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
		defer cancel()
		b.head, b.headErr = remote.Lookup(ctx, repo, "HEAD")
	})
	return b.head, b.headErr
}

// send waits until every other call has come here too or has ended.
func (s share) send(ctx context.Context, remote Remote, in PushInput) (Report, error) {
	b := s.batch
	b.allowed[s.index] = in.Update
	s.decide()
	b.undecided.Wait()
	b.push.Do(func() {
		var updates []Update
		for _, u := range b.allowed {
			if u.Ref != "" {
				updates = append(updates, u)
			}
		}
		if b.pack.Atomic && len(updates) < len(b.allowed) {
			b.pushErr = envelope.Failed.New("push.atomic", "nothing was pushed, because the push is atomic and another of its refs was refused")
			return
		}
		b.report, b.pushErr = remote.Receive(ctx, in.FullName, updates, b.pack)
		b.report.Remarks = capability.Current(ctx).Masker.Text(b.report.Remarks)
	})
	return b.report, b.pushErr
}

// Upload makes a call of [Push] for each update, on an engine in this process, and sends
// the pack once for those that are allowed. It returns each one's verdict, and what the
// forge's hooks printed.
func Upload(ctx context.Context, invoker capability.Invoker, repo git.Repo, updates []Update, pack Pack) (verdicts []error, remarks string) {
	b, shares := newShares(pack, len(updates))
	verdicts = make([]error, len(updates))
	together := capability.WithCorrelationID(envelope.NewID())
	var calls sync.WaitGroup
	for i, share := range shares {
		calls.Go(func() {
			defer share.decide()
			// The old SHA already keeps a repeated push from landing twice, so each has a new key.
			key := capability.WithKey("push-" + envelope.NewID())
			_, verdicts[i] = Push.Call(context.WithValue(ctx, shareKey{}, share), invoker, PushInput{repo, updates[i]}, together, key)
		})
	}
	calls.Wait()
	return verdicts, b.report.Remarks
}
