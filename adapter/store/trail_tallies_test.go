package store_test

import (
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/store"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

func TestReplicasThatIndexTogetherCountEachSeatsCallOnce(t *testing.T) {
	is := is.New(t)
	a, b := replicas(t)
	open := func(db *store.DB) *store.Trail {
		trail, err := db.Trail(t.Context(), []byte("key"))
		is.NoErr(err)
		return trail
	}
	first, hour, seat := open(a), time.Now().UTC().Truncate(time.Hour), policy.Actor{Kind: policy.Seat, Name: "dev"}
	for round := range 5 {
		at := hour.Add(time.Duration(round) * time.Minute)
		for _, r := range []audit.Record{
			{Time: at, Actor: seat, Status: envelope.Succeeded}, {Time: at, Actor: seat, Status: envelope.Denied},
			{Time: at, Actor: seat, Phase: audit.Intent}, {Time: at, Actor: policy.Actor{Kind: policy.User}, Status: envelope.Denied},
		} {
			_, err := first.Append(t.Context(), r)
			is.NoErr(err)
		}
		second := open(b)
		is.NoErr(capability.Together(func() error { return first.Index(t.Context()) }, func() error { return second.Index(t.Context()) }))
	}
	minutes, err := first.Tallies(t.Context(), time.Minute, hour.Add(time.Minute))
	is.True(err == nil && len(minutes) == 4 && minutes[hour.Add(time.Minute)].Calls == 2)
	hours, err := first.Tallies(t.Context(), time.Hour, hour)
	is.True(err == nil && hours[hour].Calls == 10 && hours[hour].Denied == 5)
}
