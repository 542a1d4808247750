package registry

import (
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// BrokerEndpoint says how to reach mosaicd: by a socket, or by a URL and a token.
type BrokerEndpoint struct {
	Socket string `json:"socket,omitzero"`
	URL    string `json:"url,omitzero"`
	// Credential names the token among the caller's credentials.
	Credential string `json:"credential,omitzero"`
}

// OperatorSocket returns the operator's socket in mosaicd's state folder.
func OperatorSocket(state string) string { return path.Join(state, "operator", "broker.sock") }

// SeatSocket returns a seat's socket there. A sandbox is given its folder alone.
func SeatSocket(state, seat string) string { return path.Join(state, "seats", seat, "broker.sock") }

// Confidential reports whether a secret may be sent to a URL: it has TLS, or stays on this machine.
func Confidential(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost")
}

func (h Host) checkBroker(b *BrokerEndpoint, check func(ok bool, key, rule string)) {
	if b.URL == "" {
		var err error
		b.Socket, err = h.Expand(b.Socket)
		check(err == nil, "broker.socket", fmt.Sprint(err))
		return
	}
	b.URL = strings.TrimSuffix(b.URL, "/")
	check(b.Socket == "", "broker", "takes a socket or a url, not both")
	check(Confidential(b.URL), "broker.url", "must be an https URL, or an http one on this machine")
	check(ValidInstanceName(b.Credential), "broker.credential", "must name the token's file in the credentials folder, in "+InstanceNameRule)
}

// CheckSwitch reports whether the topology must change for calls to go to broker. It refuses to
// change the system's, or to leave another broker without force.
func (t Topology) CheckSwitch(broker BrokerEndpoint, force bool) (changes bool, err error) {
	switch changes = t.Mode != Broker || t.Broker != broker; {
	case changes && t.Path == SystemTopologyPath:
		err = envelope.Denied.New("topology.fixed", "%s decides where this machine's calls go; ask its operator", t.Path)
	case changes && t.Mode == Broker && !force:
		err = envelope.Failed.New("topology.conflict", "%s names another broker; pass --force to leave that one", t.Path).At("force")
	}
	return changes, err
}

// WithBroker returns the text of the user's topology in broker mode, with all else as it is.
func (r *Resolver) WithBroker(broker BrokerEndpoint) ([]byte, error) {
	t := Topology{SchemaVersion: 1}
	data, found, err := r.Host.ReadFile(r.Host.UserTopologyPath())
	if found {
		err = textfile.JSON(data, &t)
	}
	if err != nil {
		return nil, err
	}
	t.Mode, t.Broker = Broker, broker
	text, err := json.Marshal(t, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(text, '\n'), err
}
