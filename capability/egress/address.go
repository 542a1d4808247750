package egress

import (
	"net/netip"
	"slices"
	"sync"
)

// reserved holds the special-purpose ranges that netip takes for global unicast. Those
// that embed an IPv4 address are among them, since it could be a private one.
var reserved = sync.OnceValue(func() (prefixes []netip.Prefix) {
	for _, text := range []string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4",
		"::/3", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20", "4000::/2", "8000::/1",
	} {
		prefixes = append(prefixes, netip.MustParsePrefix(text))
	}
	return prefixes
})

// Public reports whether address is on the internet, and not loopback, private,
// link-local, multicast or reserved.
func Public(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	return address.IsGlobalUnicast() && !address.IsPrivate() &&
		!slices.ContainsFunc(reserved(), func(p netip.Prefix) bool { return p.Contains(address) })
}
