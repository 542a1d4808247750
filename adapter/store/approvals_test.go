package store_test

import (
	"crypto/aes"
	"crypto/cipher"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/store"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

func TestReplicasLetOneKeyUseAnApproval(t *testing.T) {
	is := is.New(t)
	block, _ := aes.NewCipher(make([]byte, 32))
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	a, b := replicas(t)
	present := func(db *store.DB, use bool) (approval.Request, bool) {
		petition := approval.Request{
			ID: envelope.NewID(), State: approval.Pending, Requester: "a", Digest: "d", Key: envelope.NewKey(),
			CreatedAt: time.Now(), ExpiresAt: time.Now().Add(time.Hour),
		}
		request, admitted, err := db.Approvals(aead).Present(t.Context(), approval.Detail{Request: petition}, use)
		if err != nil {
			t.Error(err)
		}
		return request, admitted
	}
	asked, _ := present(a, false)
	_, err := b.Approvals(aead).Change(t.Context(), asked.ID, func(r *approval.Request) error { r.State = approval.Approved; return nil })
	is.NoErr(err)

	dbs := []*store.DB{a, b, a, b, a, b}
	for _, db := range dbs {
		_, admitted := present(db, false)
		is.True(admitted) // a look uses nothing
	}
	var calls sync.WaitGroup
	var used atomic.Int32
	for _, db := range dbs {
		calls.Go(func() {
			if _, admitted := present(db, true); admitted {
				used.Add(1)
			}
		})
	}
	calls.Wait()
	is.Equal(used.Load(), int32(1))
}
