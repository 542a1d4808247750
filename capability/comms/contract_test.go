package comms_test

import (
	"testing"

	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/comms/commstest"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

func TestContractOnTheFake(t *testing.T) {
	t.Parallel()
	commstest.Run(t, func(t *testing.T, seats []string) commstest.Fleet {
		var peers []comms.Address
		for _, seat := range seats {
			peers = append(peers, comms.Address(seat))
		}
		h := mosaictest.New(t, mosaictest.WithPeers(peers...))
		return mosaictest.Fleet(h, h)
	})
}

func TestContractOnTheNativeTransport(t *testing.T) {
	t.Parallel()
	commstest.Run(t, func(t *testing.T, _ []string) commstest.Fleet {
		h := mosaictest.New(t, mosaictest.Brokered())
		return mosaictest.Fleet(h, h)
	})
}
