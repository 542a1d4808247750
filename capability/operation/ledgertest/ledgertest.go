// Package ledgertest is the contract that every operation.Ledger must meet.
package ledgertest

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
)

type suite struct {
	*is.I
	operation.Ledger
	ctx context.Context
}

// Run checks a ledger against the contract. open returns an empty one.
func Run(t *testing.T, open func(t *testing.T) operation.Ledger) {
	for name, test := range map[string]func(suite){
		"an entry comes back whole":       suite.roundTrip,
		"a key has one holder":            suite.exclusion,
		"requests are found by digest":    suite.digests,
		"a list is the owner's, in order": suite.lists,
		"what was only expected is free":  suite.expecting,
	} {
		t.Run(name, func(t *testing.T) { test(suite{is.New(t), open(t), t.Context()}) })
	}
}

func (s suite) hold(owner, key string) operation.Claim {
	claim, err := s.Hold(s.ctx, owner, key)
	s.NoErr(err)
	return claim
}

func (s suite) save(owner, key, digest string, states ...operation.State) operation.Entry {
	claim := s.hold(owner, key)
	defer claim.Release()
	e := operation.Entry{
		Version: operation.FormatVersion, Owner: owner, Key: key, Digest: digest, CreatedAt: time.Now().UTC(),
		Target: envelope.Scalars{"repo": "a/b"}, Arguments: envelope.Scalars{}, Steps: []operation.Step{{Name: "send", Mark: []byte(`{"n":1}`)}},
	}
	for _, e.State = range states {
		s.NoErr(claim.Save(s.ctx, e))
	}
	return e
}

func (s suite) stored(owner, key string) operation.Entry {
	claim := s.hold(owner, key)
	defer claim.Release()
	return claim.Entry()
}

func (s suite) expecting() {
	claim := s.hold("a", "k")
	claim.Expect("d1")
	claim.Release()
	key, err := s.Unresolved(s.ctx, "a", "d1")
	s.NoErr(err)
	twins, err := s.Twins(s.ctx, "d1")
	s.NoErr(err)
	s.True(key == "" && len(twins) == 0 && s.stored("a", "k").State == operation.Free)
}

func (s suite) roundTrip() {
	saved := s.save("a", "../k", "d1", operation.Pending, operation.Succeeded)
	s.Equal(s.stored("a", "../k"), saved)
	s.Equal(s.stored("b", "../k").State, operation.Free)
	s.save("a", "freed", "d1", operation.Pending, operation.Free)
	s.Equal(s.stored("a", "freed").State, operation.Free)
}

func (s suite) exclusion() {
	first := s.hold("a", "k")
	s.hold("b", "k").Release()
	brief, cancel := context.WithTimeout(s.ctx, 20*time.Millisecond)
	defer cancel()
	_, err := s.Hold(brief, "a", "k")
	s.True(err != nil)
	first.Release()

	var wg sync.WaitGroup
	var sends sync.Map
	for i := range 20 {
		wg.Go(func() {
			claim := s.hold("a", "k")
			defer claim.Release()
			if i%2 == 1 && claim.Entry().State == operation.Free { // the others leave the key unused
				_, again := sends.LoadOrStore("sent", true)
				s.True(!again)
				s.NoErr(claim.Save(s.ctx, operation.Entry{Version: 1, Owner: "a", Key: "k", Digest: "d", State: operation.Pending}))
			}
		})
	}
	wg.Wait()
	s.Equal(s.stored("a", "k").State, operation.Pending)
}

func keys(entries []operation.Entry, _ error) (keys []string) {
	for _, e := range entries {
		keys = append(keys, e.Key+" "+string(e.State))
	}
	return keys
}

func (s suite) digests() {
	s.save("a", "done", "d1", operation.Pending, operation.Succeeded)
	s.save("b", "theirs", "d1", operation.Pending, operation.Uncertain)
	s.save("a", "given-up", "d1", operation.Pending, operation.Abandoned)
	s.save("a", "alias", "d1", operation.Alias)
	s.save("a", "reused", "d1", operation.Pending, operation.Free)
	s.save("a", "reused", "d2", operation.Pending)
	key, err := s.Unresolved(s.ctx, "a", "d1")
	s.NoErr(err)
	s.Equal(key, "")
	s.save("a", "first", "d1", operation.Pending, operation.Uncertain)
	s.save("a", "second", "d1", operation.Pending)
	key, _ = s.Unresolved(s.ctx, "a", "d1")
	s.Equal(key, "first")
	s.Equal(keys(s.Twins(s.ctx, "d1")), []string{"done succeeded", "theirs uncertain", "given-up abandoned", "first uncertain", "second pending"})
}

func (s suite) lists() {
	s.Equal(len(keys(s.List(s.ctx, "a", false, 9))), 0)
	s.save("a", "died", "d1", operation.Pending)
	s.save("b", "theirs", "d2", operation.Pending)
	s.save("a", "done", "d3", operation.Pending, operation.Succeeded)
	s.save("a", "alias", "d1", operation.Alias)
	s.save("a", "running", "d4", operation.Pending)
	defer s.hold("a", "running").Release()
	s.Equal(keys(s.List(s.ctx, "a", false, 9)), []string{"running pending", "done succeeded", "died uncertain"})
	s.Equal(keys(s.List(s.ctx, "a", false, 2)), []string{"running pending", "done succeeded"})
	s.Equal(keys(s.List(s.ctx, "a", true, 9)), []string{"running pending", "died uncertain"})
}
