package egress_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/mosaicstack/mosaic/capability/egress"
)

func TestPublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true:  "11.0.0.1 172.32.0.1 100.128.0.1 ::ffff:11.0.0.1 2a00::1",
		false: "0.0.0.0 0.1.2.3 127.9.9.9 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: fd00::1 fe80::1%eth0 fec0::1 ff02::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if egress.Public(netip.MustParseAddr(address)) != want {
				t.Errorf("Public(%s) is not %v", address, want)
			}
		}
	}
}
