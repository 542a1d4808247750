// Package credfile finds the acting seat's own credentials in local mode: in its
// environment, or else in its credential files.
package credfile

import (
	"context"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/textfile"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// Source is the capability.Credentials of one host.
type Source struct {
	Host registry.Host
}

// Variable returns the variable for a credential: "gitea-home" has MOSAIC_GITEA_HOME_TOKEN.
func Variable(name string) string { return "MOSAIC_" + registry.EnvName(name) + "_TOKEN" }

// Resolve implements capability.Credentials.
func (s Source) Resolve(_ context.Context, _ policy.Actor, endpoint capability.Endpoint) (redact.Secret, error) {
	variable, path := Variable(endpoint.Name), s.Host.CredentialPath(endpoint.Name)
	if token := strings.TrimSpace(s.Host.Getenv(variable)); token != "" {
		return checked(redact.Secret(token), variable)
	}
	token, err := s.Stored(endpoint.Name)
	switch {
	case err != nil:
		return "", err
	case token == "":
		return "", envelope.Unavailable.New("credential.missing", "there is no token for %s; run `mosaic init`, or set %s in the environment or in %s", endpoint.Name, variable, path)
	case endpoint.Overridden:
		return "", envelope.Unavailable.New("credential.bound",
			"the token in %s is not sent to a server that only a URL override names; unset the override, or set %s too", path, variable)
	}
	return checked(token, path)
}

// Stored returns the token in a credential's file, or "" if there is none.
func (s Source) Stored(name string) (redact.Secret, error) {
	path := s.Host.CredentialPath(name)
	data, _, err := s.Host.ReadFile(path)
	if err != nil {
		return "", err
	}
	values, err := textfile.Dotenv(data)
	if err != nil {
		return "", envelope.Invalid.New("credential.invalid", "%s: %w; it should hold %s=<token>", path, err, Variable(name))
	}
	return values[Variable(name)], nil
}

func checked(token redact.Secret, where string) (redact.Secret, error) {
	if !token.FitsHeader() {
		return "", envelope.Invalid.New("credential.invalid", "the token in %s holds a control character or a letter outside ASCII; copy it again", where)
	}
	return token, nil
}
