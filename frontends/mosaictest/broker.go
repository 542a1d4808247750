package mosaictest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mosaicstack/mosaic/adapter/credfile"
	"github.com/mosaicstack/mosaic/adapter/password"
	"github.com/mosaicstack/mosaic/adapter/store/storetest"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/secret"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// Operator stands for mosaicd's operator where a seat or a lane is asked for.
const Operator = "operator"

// Brokered sends every call through a real mosaicd in this process. It has the packaged
// lanes as its policy and the forge's token as a shared secret; no home holds a token.
func Brokered() Option { return func(c *config) { c.brokered = true } }

// WithDaemon adjusts the daemon of a Brokered harness.
func WithDaemon(adjust func(*daemon.Config)) Option {
	return func(c *config) { c.daemon = append(c.daemon, adjust) }
}

func (h *Harness) startBroker() {
	h.t.Helper()
	config := daemon.Config{
		StateDir: h.t.TempDir(), Host: h.Host, Capabilities: h.config.entries, Ports: h.config.ports,
		Gateway: daemon.Gateway{Listen: "127.0.0.1:0"}, Hasher: password.Scrypt{Cost: 2},
	}
	if database := storetest.New(h.t); database.Postgres() {
		config.Database = string(database)
	} else {
		storetest.Seed(h.t, daemon.State(config.StateDir).Database())
	}
	for _, adjust := range h.config.daemon {
		adjust(&config)
	}
	var err error
	h.Daemon, err = daemon.Start(h.t.Context(), config)
	h.must(err)
	h.t.Cleanup(func() { h.must(h.Daemon.Close()) })
	doc := policy.Packaged()
	doc.Grants, doc.Denies = append(doc.Grants, h.config.grants...), h.config.denies
	_, err = policies.Apply.Call(h.t.Context(), h.As(Operator), policies.ApplyInput{Document: doc})
	h.must(err)
	if h.config.model {
		h.SetSecret("model-scripted", "https://model.example.test", "scripted-model-key")
	}
	h.HostOf(policy.Implementer, policy.Implementer)
	h.WriteFile(h.Host.UserTopologyPath(), brokerTopology(h.Daemon.State.SeatSocket(policy.Implementer)))
}

func brokerTopology(socket string) string {
	return fmt.Sprintf(`{"schemaVersion": 1, "mode": "broker", "broker": {"socket": %q}}`, socket)
}

// HostOf returns the home and environment in which a process is the given seat. Behind
// a broker it makes the seat, when first asked, and a home that names its socket; with a
// user's role as the lane, it makes a user who is signed in.
func (h *Harness) HostOf(seat, lane string) registry.Host {
	h.t.Helper()
	host := h.Host
	if h.Daemon == nil {
		host.Environ = append(slices.Clip(host.Environ), "MOSAIC_SEAT="+seat, "MOSAIC_LANE="+lane)
		return host
	}
	host.Home = filepath.Join(h.Host.Home, "seats", seat)
	host.Environ = append(slices.Clip(host.Environ), "HOME="+host.Home)
	if _, err := os.Stat(host.Home); err == nil {
		return host
	}
	topology := brokerTopology(h.Daemon.State.OperatorSocket())
	if lane == policy.UserRole || lane == policy.AdminRole {
		topology = h.signIn(host, seat, lane)
	} else if seat != Operator {
		in := identity.CreateInput{LaneInput: identity.LaneInput{SeatInput: identity.SeatInput{Seat: seat}, Lane: lane}}
		created, err := identity.SeatCreate.Call(h.t.Context(), h.As(Operator), in)
		h.must(err)
		topology = brokerTopology(created.Data.Socket)
	}
	h.WriteFile(host.UserTopologyPath(), topology)
	h.must(os.Symlink(h.Host.ConfigPath(), host.ConfigPath()))
	return host
}

// SetSecret stores a credential, such as "gitea-home", where calls will find it: in a
// credential file or, behind a broker, as a shared secret bound to url.
func (h *Harness) SetSecret(name, url string, value redact.Secret) {
	h.t.Helper()
	h.secrets = append(h.secrets, value)
	if h.Daemon == nil {
		h.WriteFile(h.Host.CredentialPath(name), credfile.Variable(name)+"="+value.Reveal()+"\n")
		return
	}
	_, err := secret.Set.Call(h.t.Context(), h.As(Operator), secret.SetInput{NameInput: secret.NameInput{Name: name}, URL: url, Secret: value})
	h.must(err)
}
