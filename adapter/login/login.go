// Package login keeps the command line's session with a gateway.
package login

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/google/renameio/v2"

	"github.com/mosaicstack/mosaic/adapter/credfile"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// credential names the session's token among the user's credentials.
const credential = "login"

// Keychain implements account.Keychain.
type Keychain struct {
	Resolver *registry.Resolver
	HTTP     *httpx.Client
}

// LogIn implements account.Keychain.
func (k Keychain) LogIn(ctx context.Context, in account.LoginInput) (account.User, error) {
	host, want := k.Resolver.Host, registry.BrokerEndpoint{URL: in.URL, Credential: credential}
	topology, err := k.Resolver.Topology()
	if err == nil {
		_, err = topology.CheckSwitch(want, in.Force)
	}
	if err != nil {
		return account.User{}, err
	}
	session, err := k.post(ctx, in.URL+"/api/auth/sign-in/email", "", map[string]string{"email": in.Email, "password": in.Password.Reveal()})
	if err == nil && !redact.Secret(session.Token).IsToken() || err == nil && session.Token == "" {
		err = envelope.Failed.New("login.no_gateway", "the server gave no token, so it is no mosaic gateway; check the URL").At("url")
	}
	if err == nil {
		err = save(host.CredentialPath(credential), []byte(credfile.Variable(credential)+"="+session.Token+"\n"))
	}
	if err == nil && topology.Path != registry.SystemTopologyPath {
		var text []byte
		if text, err = k.Resolver.WithBroker(want); err == nil {
			err = save(host.UserTopologyPath(), text)
		}
	}
	return session.User, err
}

// LogOut implements account.Keychain.
func (k Keychain) LogOut(ctx context.Context) error {
	topology, err := k.Resolver.Topology()
	token, storedErr := credfile.Source{Host: k.Resolver.Host}.Stored(credential)
	if err = envelope.Join(err, storedErr); err != nil || token == "" {
		return err
	}
	if topology.Broker.Credential == credential {
		if _, err = k.post(ctx, topology.Broker.URL+"/api/auth/sign-out", token, map[string]string{}); err != nil {
			return err
		}
	}
	return failed(os.Remove(k.Resolver.Host.CredentialPath(credential)))
}

func (k Keychain) post(ctx context.Context, url string, token redact.Secret, fields map[string]string) (account.SignedIn, error) {
	body, _ := json.Marshal(fields) // the engine has checked the text
	reply, err := k.HTTP.Write(ctx, httpx.Request{
		Method: http.MethodPost, URL: url, Body: body, MaxReply: 1 << 20,
		Header: http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token.Reveal()}, "User-Agent": {"mosaic"}},
	})
	var answer struct {
		account.SignedIn
		Message string `json:"message"`
	}
	if _ = json.Unmarshal(reply.Body, &answer); err == nil && !reply.OK() { // any other server's page has no message
		err = envelope.Denied.New("login.refused", "the gateway refused with status %d", reply.Status).Quoting(answer.Message)
	}
	return answer.SignedIn, err
}

func save(path string, content []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil { // people keep these files among their dotfiles
		path = target
	}
	return failed(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), renameio.WriteFile(path, content, 0o600)))
}

func failed(err error) error {
	if err == nil {
		return nil
	}
	return envelope.Failed.New("file.unwritable", "%w; make that path writable, and try again", err)
}
