package mosaictest

import (
	"fmt"

	"github.com/mosaicstack/mosaic/adapter/credfile"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/frontends/mosaic"
	"github.com/mosaicstack/mosaic/registry"
)

// Password is that of every user whom a harness makes.
const Password redact.Secret = "correct horse battery"

// Email returns the address of the user whom a harness makes under a name.
func Email(name string) string { return name + "@example.test" }

// User returns a client for a signed-in user with a role, policy.UserRole or
// policy.AdminRole. The harness must be Brokered.
func (h *Harness) User(name, role string) *mosaic.Client { return h.Seat(name, role) }

// TokenOf returns the session token of the user whom User returns.
func (h *Harness) TokenOf(name, role string) redact.Secret {
	h.t.Helper()
	token, err := credfile.Source{Host: h.HostOf(name, role)}.Stored("login")
	h.must(err)
	return token
}

// signIn makes a user, and leaves their home as `mosaic login` would. It returns the topology.
func (h *Harness) signIn(host registry.Host, name, role string) string {
	h.t.Helper()
	operator, address := h.As(Operator), account.Address{Email: Email(name)}
	_, err := account.UserCreate.Call(h.t.Context(), operator, account.CreateInput{Profile: account.Profile{Address: address, Name: name, Password: Password}, Role: role})
	h.must(err)
	session, err := account.SignIn.Call(h.t.Context(), operator, account.SignInInput{Address: address, Password: Password})
	h.must(err)
	h.WriteFile(host.CredentialPath("login"), credfile.Variable("login")+"="+session.Data.Token+"\n")
	return fmt.Sprintf(`{"schemaVersion": 1, "mode": "broker", "broker": {"url": %q, "credential": "login"}}`, h.Daemon.URL)
}
