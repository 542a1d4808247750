package mailbox_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/mailbox"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

func record(n int) mailbox.Record {
	return mailbox.Record{Message: comms.Message{Body: fmt.Sprint("body ", n), Header: comms.Header{
		ID: fmt.Sprint("id", n), From: "orch", To: "vision", SentAt: time.Unix(int64(n), 0).UTC(), Delivery: comms.Queued,
	}}}
}

// Whatever is done, and however often, each message is there once, and never goes back.
func TestAgreesWithAModel(t *testing.T) {
	is, ctx, r := is.New(t), t.Context(), rand.New(rand.NewPCG(5, 5))
	store, model := mailbox.Store{Dir: t.TempDir()}, make([]comms.Delivery, 40)
	for range 200 {
		n, reached := r.IntN(len(model)), comms.Deliveries()[r.IntN(4)]
		switch m := record(n); r.IntN(3) {
		case 0:
			is.NoErr(store.Put(ctx, m))
			reached = comms.Queued
		case 1:
			is.NoErr(store.Import(ctx, mailbox.Batch{Records: []mailbox.Record{m}}))
			reached = comms.Delivered
		case 2:
			if is.NoErr(store.Advance(ctx, reached, m.ID)); model[n] == "" {
				continue
			}
		}
		if model[n].Before(reached) {
			model[n] = reached
		}
		q := comms.Query{To: "vision", Unread: r.IntN(2) == 0, Limit: 1 + r.IntN(len(model))}
		var want, got []string
		var selected []comms.Message
		for i, state := range model {
			m := record(i).Message
			if m.Delivery = state; state != "" && q.Matches(m) {
				selected = append(selected, m)
			}
		}
		listed, err := store.Inbox(ctx, q)
		is.NoErr(err)
		for _, m := range q.Keep(selected) {
			want = append(want, fmt.Sprint(m.ID, m.Delivery, m.Body))
		}
		for _, m := range listed {
			got = append(got, fmt.Sprint(m.ID, m.Delivery, m.Body))
		}
		is.Equal(got, want)
	}
}

func TestADamagedFileHidesNoOtherAndIsReplaced(t *testing.T) {
	is, ctx, store := is.New(t), t.Context(), mailbox.Store{Dir: t.TempDir()}
	batch, all := mailbox.Batch{Records: []mailbox.Record{record(1), record(2)}}, comms.Query{To: "vision", Limit: 9}
	is.NoErr(store.Import(ctx, batch))
	files, _ := filepath.Glob(filepath.Join(store.Dir, "delivered/vision/*"))
	is.NoErr(os.WriteFile(slices.Min(files), nil, 0o600))
	listed, err := store.Inbox(ctx, all)
	is.NoErr(err)
	is.Equal(len(listed), 1)
	is.NoErr(store.Import(ctx, batch))
	listed, _ = store.Inbox(ctx, all)
	is.Equal(len(listed), 2)
}

func TestALockIsGivenUpWithItsContext(t *testing.T) {
	is, store := is.New(t), mailbox.Store{Dir: t.TempDir()}
	unlock, err := store.Lock(t.Context(), "pane")
	is.NoErr(err)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err = store.Lock(ctx, "pane")
	is.Equal(envelope.CodeOf(err), "mailbox.busy")
	unlock()
	unlock, err = store.Lock(t.Context(), "pane") // the wait that was given up does not keep it
	is.NoErr(err)
	unlock()
}
