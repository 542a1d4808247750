// Package egress makes each connection that leaves a seat a capability. A call checks
// and opens the connection; its bytes flow only after the trail holds the call.
package egress

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/engine"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"egress": "Reach the network from a seat"},
	Capabilities: []capability.Entry{Connect, Model, Fetch},
}

// Network is the broker's own way out.
type Network interface {
	// Resolve returns the addresses of a name.
	Resolve(ctx context.Context, host string) ([]netip.Addr, error)
	// Dial opens a TCP connection to exactly this address.
	Dial(ctx context.Context, address netip.AddrPort) (net.Conn, error)
}

// ConnectInput is where a connection goes.
type ConnectInput struct {
	Host string `json:"host" role:"target,positional" validate:"required,max=254" help:"Name or address"`
	Port int    `json:"port" role:"target" default:"443" validate:"min=1,max=65535" help:"TCP port"`
}

// Canonicalize gives each host one spelling, so that no other gets past a deny.
func (in *ConnectInput) Canonicalize() error {
	if address, err := netip.ParseAddr(in.Host); err == nil && address.Zone() == "" {
		in.Host = address.Unmap().String()
		return nil
	}
	in.Host = strings.TrimSuffix(in.Host, ".")
	labels := strings.Split(in.Host, ".")
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	bad := func(label string) bool { return label == "" || strings.Trim(label, letters+"0123456789-_") != "" }
	// Some resolvers read a name that ends in a number as an address.
	if slices.ContainsFunc(labels, bad) || strings.IndexAny(labels[len(labels)-1], letters) != 0 {
		return capability.Field{Name: "host"}.Invalid("must be a host's name in ASCII, or an IP address")
	}
	in.Host = strings.ToLower(in.Host)
	return nil
}

// Connected says where a connection went.
type Connected struct {
	Address string `json:"address"`
}

// Connect allows one TCP connection.
var Connect = capability.Define(capability.Spec{
	ID: "egress.connect", Summary: "Connect to a host, as a seat's proxy does",
	Description: "In a seat, programs use the standard proxy variables, and each connection is one such call. Run directly, it connects and hangs up. " +
		"An address that is not on the internet needs a grant with the permit private-address.",
	Examples: []string{"mosaic egress connect pkg.example.test", "mosaic egress connect pkg.example.test --port 80"},
	Effect:   capability.Read, Access: policy.Named, Place: capability.BrokerOnly, NotATool: true,
}, func(ctx context.Context, network Network, in ConnectInput) (Connected, error) {
	return connect(ctx, network, in, Line{})
})

// Open makes a call of [Connect] on an engine in this process, and returns its connection.
func Open(ctx context.Context, invoker capability.Invoker, to ConnectInput) (net.Conn, error) {
	line, err := take(ctx, invoker, Connect, to)
	return line.Conn, err
}

type lineKey struct{}

// take makes a call, and keeps the line that it opens.
func take[In any](ctx context.Context, invoker capability.Invoker, c capability.Capability[In, Connected], in In) (Line, error) {
	var line Line
	if _, err := c.Call(context.WithValue(ctx, lineKey{}, &line), invoker, in); err != nil {
		if line.Conn != nil {
			_ = line.Conn.Close()
		}
		return Line{}, err
	}
	return line, nil
}

// attempt is how long one address may take before the next is tried.
const attempt = 7 * time.Second

// connect dials the very addresses that it has checked, so a name cannot change in between.
func connect(ctx context.Context, network Network, to ConnectInput, line Line) (Connected, error) {
	addresses, err := permitted(ctx, network, to.Host)
	if err != nil {
		return Connected{}, err
	}
	for _, address := range addresses {
		peer := netip.AddrPortFrom(address, uint16(to.Port))
		dialing, cancel := context.WithTimeout(ctx, attempt)
		line.Conn, err = network.Dial(dialing, peer)
		if cancel(); err != nil {
			continue
		}
		if taker, ok := ctx.Value(lineKey{}).(*Line); ok {
			*taker = line
		} else {
			_ = line.Conn.Close()
		}
		return Connected{peer.String()}, nil
	}
	return Connected{}, envelope.Unavailable.New("egress.unreachable", "cannot connect to %s: %w", to.Host, err).Retry()
}

// permitted returns the host's addresses that the call may use: at least one, or an error.
func permitted(ctx context.Context, network Network, host string) (allowed []netip.Addr, err error) {
	literal, notLiteral := netip.ParseAddr(host)
	addresses := []netip.Addr{literal}
	if notLiteral != nil {
		if addresses, err = network.Resolve(ctx, host); err != nil || len(addresses) == 0 {
			return nil, envelope.Unavailable.New("egress.unresolved", "mosaicd finds no address for %s; check the name", host).Retry()
		}
	}
	refusal := engine.Require(ctx, policy.PrivateAddress, host+" leads to a loopback, private or reserved address")
	for _, address := range addresses {
		if refusal == nil || Public(address) {
			allowed = append(allowed, address.Unmap())
		}
	}
	if len(allowed) == 0 {
		return nil, refusal
	}
	return allowed, nil
}
