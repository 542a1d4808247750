package store_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/store"
	"github.com/mosaicstack/mosaic/adapter/store/storetest"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/capability/operation/ledgertest"
	"github.com/mosaicstack/mosaic/policy"
)

// These tests run on SQLite, and again on PostgreSQL from the end-to-end suite.

func TestLedgerContract(t *testing.T) {
	ledgertest.Run(t, func(t *testing.T) operation.Ledger { return storetest.New(t).Open(t).Ledger() })
}

func TestAnOutcomeThatCouldNotBeWrittenIsWrittenLater(t *testing.T) {
	is, ctx, database := is.New(t), t.Context(), storetest.New(t)
	ledger := database.Open(t).Ledger()
	for _, key := range []string{"asked again", "left alone"} {
		claim, err := ledger.Hold(ctx, "seat:a", key)
		is.NoErr(err)
		e := operation.Entry{Version: operation.FormatVersion, Owner: "seat:a", Key: key, Digest: key, State: operation.Pending}
		is.NoErr(claim.Save(ctx, e))
		is.NoErr(database.Exec(ctx, `ALTER TABLE operations RENAME TO away`))
		e.State = operation.Succeeded
		is.True(claim.Save(ctx, e) != nil)
		claim.Release()
		is.NoErr(database.Exec(ctx, `ALTER TABLE away RENAME TO operations`))
	}
	claim, err := ledger.Hold(ctx, "seat:a", "asked again")
	is.NoErr(err)
	is.Equal(claim.Entry().State, operation.Succeeded)
	claim.Release()
	orphans, err := ledger.Recover(ctx)
	is.True(err == nil && len(orphans) == 0)
	open, err := ledger.List(ctx, "seat:a", true, 10)
	is.True(err == nil && len(open) == 0)
}

func TestAConversationIsReadOnlySoFarBack(t *testing.T) {
	is, conversations := is.New(t), storetest.New(t).Open(t).Conversations()
	for range 5 {
		_, err := conversations.Add(t.Context(), "user:a", chat.Conversation{ID: "c"}, chat.Message{Message: model.Message{Content: strings.Repeat("a", 10_000)}})
		is.NoErr(err)
	}
	for bytes, first := range map[int]int64{0: 5, 19_000: 4, 21_000: 3, 1 << 20: 1} {
		messages, err := conversations.Messages(t.Context(), "c", 1000, bytes)
		is.NoErr(err)
		is.True(messages[0].Seq == first && messages[len(messages)-1].Seq == 5)
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	database := storetest.New(t)
	database.Open(t)
	is.New(t).NoErr(database.Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`))
	_, err := database.TryOpen(t.Context())
	is.New(t).True(err != nil && strings.Contains(err.Error(), "newer mosaicd"))
}

func TestAJobThatFailsTakesNoOtherWithIt(t *testing.T) {
	is, db := is.New(t), storetest.New(t).Open(t)
	var wg sync.WaitGroup
	for i := range 40 {
		wg.Go(func() {
			committed := false
			err := db.Write(t.Context(), func(tx *store.Tx) error {
				tx.OnCommit(func() { committed = true })
				if _, err := tx.Exec(`INSERT INTO settings VALUES ($1, '')`, fmt.Sprint(i)); err != nil || i%2 == 0 {
					return err
				}
				return errors.New("changed its mind")
			})
			is.True((err == nil) == (i%2 == 0) && committed == (err == nil))
		})
	}
	wg.Wait()
	var count int
	is.NoErr(db.Write(t.Context(), func(tx *store.Tx) error { return tx.Scan(`SELECT count(*) FROM settings`, nil, &count) }))
	is.Equal(count, 20)
}

var epoch = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func filledTrail(t *testing.T, database storetest.Database, records int) *store.Trail {
	trail, err := database.Open(t).Trail(t.Context(), []byte("key"))
	is.New(t).NoErr(err)
	var wg sync.WaitGroup
	for i := range records {
		wg.Go(func() {
			_, err := trail.Append(t.Context(), audit.Record{
				Version: 1, Time: epoch.Add(time.Duration(i) * time.Second), Actor: policy.Actor{Kind: policy.Seat, Name: fmt.Sprint("s", i%3)},
				CapabilityID: fmt.Sprint("c", i%4), Status: envelope.Statuses()[i%5], CorrelationID: fmt.Sprint("job", i/10),
			})
			is.New(t).NoErr(err)
		})
	}
	wg.Wait()
	is.New(t).NoErr(trail.Index(t.Context()))
	return trail
}

func TestVerifyFindsEachKindOfTampering(t *testing.T) {
	for statements, want := range map[string]string{
		`UPDATE trail SET record = replace(record, '"seat"', '"operator"') WHERE seq = 3`:               "record 3: the record was edited",
		`DELETE FROM trail WHERE seq = 3`:                                                               "record 3: the record was removed",
		`DELETE FROM trail WHERE seq = 1`:                                                               "record 1: the record was removed",
		`UPDATE trail SET seq = -seq WHERE seq IN (3, 4); UPDATE trail SET seq = 7 + seq WHERE seq < 0`: "record 3: the record was edited or moved",
		`DELETE FROM trail WHERE seq = 3; UPDATE trail SET seq = seq - 1 WHERE seq > 3`:                 "record 3: the record was edited or moved",
		`DELETE FROM trail WHERE seq > 4`:                                                               "record 5: the records from here on were removed",
		`UPDATE trail_index SET actor = 'seat:other' WHERE seq = 3`:                                     "record 3: its entry in the search index",
	} {
		database := storetest.New(t)
		trail := filledTrail(t, database, 6)
		last, err := trail.Verify(t.Context())
		is.New(t).True(err == nil && last.Seq == 6)
		is.New(t).NoErr(database.Exec(t.Context(), statements))
		if _, err = trail.Verify(t.Context()); envelope.StatusOf(err) != envelope.Failed || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", statements, want, err)
		}
	}
}

func TestSearchAppliesEveryCondition(t *testing.T) {
	is, trail := is.New(t), filledTrail(t, storetest.New(t), 60)
	seconds := func(f audit.Filter, limit int) (found []int) {
		events, err := trail.Search(t.Context(), f, 60, limit)
		is.NoErr(err)
		for _, e := range events {
			found = append(found, int(e.Time.Sub(epoch).Seconds()))
		}
		return found
	}
	is.Equal(seconds(audit.Filter{}, 2), []int{59, 58})
	is.Equal(seconds(audit.Filter{Seat: "s1", Capability: "c1"}, 9), []int{49, 37, 25, 13, 1})
	is.Equal(seconds(audit.Filter{Seat: "s0", Status: envelope.Succeeded}, 9), []int{45, 30, 15, 0})
	is.Equal(seconds(audit.Filter{Correlation: "job2", Status: envelope.Denied}, 9), []int{27, 22})
	is.Equal(seconds(audit.Filter{Since: epoch.Add(10 * time.Second), Until: epoch.Add(12 * time.Second)}, 9), []int{11, 10})
}
