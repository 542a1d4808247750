package mosaic

import (
	"context"

	"github.com/mosaicstack/mosaic/adapter/broker"
	"github.com/mosaicstack/mosaic/adapter/credfile"
	"github.com/mosaicstack/mosaic/adapter/login"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

func (c *Client) connect(to registry.BrokerEndpoint) *broker.Invoker {
	return broker.New(broker.Config{
		Socket: to.Socket, URL: to.URL, Catalog: c.catalog, PendingDir: c.resolver.Host.PendingDir(),
		Token: func(ctx context.Context) (redact.Secret, error) {
			token, err := credfile.Source{Host: c.resolver.Host}.Resolve(ctx, policy.Actor{}, capability.Endpoint{Name: to.Credential, URL: to.URL})
			if envelope.CodeOf(err) == "credential.missing" {
				err = envelope.Denied.New(envelope.CodeUnauthenticated, "there is no token for the broker; run `mosaic login %s`, or put a seat's token in %s as %s",
					to.URL, c.resolver.Host.CredentialPath(to.Credential), credfile.Variable(to.Credential))
			}
			return token, err
		},
	})
}

func (c *Client) loginPorts() capability.Ports {
	return capability.Ports{capability.Supply(login.Keychain{Resolver: c.resolver, HTTP: c.http})}
}
