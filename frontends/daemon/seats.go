package daemon

import (
	"context"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/mosaicstack/mosaic/adapter/gitremote"
	"github.com/mosaicstack/mosaic/adapter/sandbox"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/egress"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/frontends/httpapi"
	"github.com/mosaicstack/mosaic/frontends/seatproxy"
	"github.com/mosaicstack/mosaic/policy"
)

// Sandboxes returns the folder of the seats' terminals and root folders.
func (s State) Sandboxes() string { return s.path("sandboxes") }

func (d *Daemon) seatPorts() capability.Ports {
	program, missing := findProgram()
	keeper := &sandbox.Keeper{Sandbox: sandbox.Sandbox{Program: program, Host: d.config.Host}, Dir: d.State.Sandboxes()}
	private := d.privatePaths()
	return capability.Ports{
		capability.Supply(d.approvals),
		capability.Supply(seat.Desk{Roster: d.seats, Survey: func(s identity.Seat) (seat.Boundary, error) { return d.survey(s, private) }}),
		capability.Provide(func(context.Context, *capability.Invocation) (*sandbox.Keeper, error) { return keeper, missing }),
		capability.Provide(d.openRemote),
		capability.Supply(network{}),
		capability.Provide(func(ctx context.Context, call *capability.Invocation) (egress.Desk, error) {
			network, err := capability.Open[egress.Network](ctx, call)
			return egress.Desk{Network: network, Vault: d.secrets}, err
		}),
	}
}

// privatePaths returns what no seat may see, with the state folder first.
func (d *Daemon) privatePaths() []string {
	private := []string{string(d.State), d.config.Host.ConfigDir()}
	for _, path := range []string{d.config.KeyFile, d.config.Host.Getenv("CREDENTIALS_DIRECTORY")} {
		if abs, err := filepath.Abs(path); path != "" && err == nil {
			private = append(private, abs)
		}
	}
	return private
}

// findProgram returns the mosaic binary that seats get: the one beside this program, or else on PATH.
func findProgram() (string, error) {
	self, _ := os.Executable()
	for _, name := range []string{filepath.Join(filepath.Dir(self), "mosaic"), "mosaic"} {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", envelope.Unavailable.New("program.missing", "mosaicd cannot find the mosaic program; install it beside mosaicd, and restart")
}

func (d *Daemon) survey(s identity.Seat, private []string) (seat.Boundary, error) {
	reg, err := d.shared.Resolver.Registry()
	b := seat.Boundary{
		Seat: s.Name, Lane: s.Lane, Socket: s.Socket, Private: private,
		Forges: map[string]string{}, Models: slices.Sorted(maps.Keys(egress.APIs(d.secrets, s.Name))),
	}
	for _, instance := range reg.Gitea {
		b.Forges[instance.Name] = instance.URL.Value
	}
	return b, err
}

func (d *Daemon) openRemote(ctx context.Context, call *capability.Invocation) (*gitremote.Client, error) {
	reg, err := d.shared.Resolver.Registry()
	if err != nil {
		return nil, err
	}
	instance, err := reg.Instance(call.TargetText("instance"))
	if err != nil {
		return nil, err
	}
	token, err := call.Credential(ctx, capability.Endpoint{Name: instance.CredentialName(), URL: instance.URL.Value})
	return gitremote.New(d.shared.HTTP, instance.URL.Value, token), err
}

// network is the machine's own egress.Network.
type network struct{}

func (network) Resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

func (network) Dial(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", address.String())
}

// withSeatProxy puts git, the proxy and the model APIs before api, for seats alone.
func (d *Daemon) withSeatProxy(api http.Handler, door httpapi.Door) http.Handler {
	proxy := seatproxy.Proxy{TLS: d.config.TLS, Caller: door.Caller}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if seatproxy.Wants(r) {
			if actor, _ := d.identify(r); actor.Kind == policy.Seat {
				proxy.ServeHTTP(w, r)
				return
			}
		}
		api.ServeHTTP(w, r)
	})
}
