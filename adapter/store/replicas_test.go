package store_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/store"
	"github.com/mosaicstack/mosaic/adapter/store/storetest"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/operation"
)

// replicas opens one database twice on PostgreSQL. On SQLite the two are the same.
func replicas(t *testing.T) (a, b *store.DB) {
	database := storetest.New(t)
	if a = database.Open(t); database.Postgres() {
		return a, database.Open(t)
	}
	return a, a
}

func TestASignalReachesEveryReplica(t *testing.T) {
	a, b := replicas(t)
	signal := b.Watch("news")
	is.New(t).NoErr(a.Write(t.Context(), func(tx *store.Tx) error { tx.Signal("news"); return nil }))
	select {
	case <-signal:
	case <-time.After(time.Minute):
		t.Fatal("no signal came")
	}
}

// Two ledgers on one SQLite database share no holds, just as replicas do after a restart.
func TestOfTwoHoldersOnlyOneMaySend(t *testing.T) {
	is, database := is.New(t), storetest.New(t)
	db := database.Open(t)
	first, err := db.Ledger().Hold(t.Context(), "a", "k")
	is.NoErr(err)
	if database.Postgres() {
		brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		db = database.Open(t)
		_, err = db.Ledger().Hold(brief, "a", "k")
		is.True(err != nil) // the other replica has it
		first.Release()
	}
	second, err := db.Ledger().Hold(t.Context(), "a", "k")
	is.NoErr(err)
	entry := operation.Entry{Version: 1, Owner: "a", Key: "k", State: operation.Pending, CorrelationID: "second"}
	is.NoErr(second.Save(t.Context(), entry))
	entry.CorrelationID = "first"
	is.Equal(envelope.StatusOf(first.Save(t.Context(), entry)), envelope.Uncertain)
	entry.State = operation.Free
	is.NoErr(first.Save(t.Context(), entry))
	second.Release()
	orphans, err := db.Ledger().Recover(t.Context())
	is.True(err == nil && len(orphans) == 1 && orphans[0].CorrelationID == "second")
}

func TestReplicasKeepOneTrailAndOneRoster(t *testing.T) {
	is := is.New(t)
	a, b := replicas(t)
	var trails [2]*store.Trail
	var seats [2]*store.Seats
	for i, db := range []*store.DB{a, b} {
		if trails[i], seats[i] = trails[0], seats[0]; i == 0 || a != b {
			trails[i], _ = db.Trail(t.Context(), []byte("key"))
			seats[i], _ = db.Seats(t.Context(), func(string) string { return "" })
		}
	}
	var wg sync.WaitGroup
	for i := range 300 {
		wg.Go(func() {
			_, err := trails[i%2].Append(t.Context(), audit.Record{Version: 1})
			is.NoErr(err)
		})
	}
	wg.Wait()
	for _, trail := range trails {
		last, err := trail.Verify(t.Context())
		is.True(err == nil && last.Seq == 300)
	}

	_, err := seats[0].Create(t.Context(), identity.Seat{Name: "dev"})
	is.NoErr(err)
	is.NoErr(b.Refresh(t.Context()))
	_, err = seats[1].Change(t.Context(), "dev", func(s *identity.Seat) { s.Disabled = true })
	is.NoErr(err)
	is.NoErr(a.Refresh(t.Context()))
	seat, _ := seats[0].Seat("dev")
	is.True(seat.Disabled)
}
