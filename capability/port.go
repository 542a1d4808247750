package capability

import (
	"context"
	"reflect"
	"slices"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
)

// Provider supplies one type of port to handlers.
type Provider struct {
	supplies reflect.Type
	open     func(context.Context, *Invocation) (any, error)
}

// Provide makes a Provider that opens a P for each call, after policy has allowed
// it. It serves every handler whose port is P or an interface that P satisfies.
func Provide[P any](open func(ctx context.Context, call *Invocation) (P, error)) Provider {
	return Provider{reflect.TypeFor[P](), func(ctx context.Context, call *Invocation) (any, error) { return open(ctx, call) }}
}

// Supply makes a Provider that gives every call the same port.
func Supply[P any](port P) Provider {
	return Provide(func(context.Context, *Invocation) (P, error) { return port, nil })
}

// Ports holds providers. Of several that fit a handler, the last wins.
type Ports []Provider

func (ports Ports) open(ctx context.Context, call *Invocation, want reflect.Type) (any, error) {
	if want == reflect.TypeFor[None]() {
		return None{}, nil
	}
	for _, p := range slices.Backward(ports) {
		if p.fits(want) {
			return p.open(ctx, call)
		}
	}
	return nil, envelope.Unavailable.New("adapter.missing", "nothing here supplies the port %s; add a capability.Provider for it", want)
}

// fits counts the methods first, since comparing them by name for each provider would show in a call's time.
func (p Provider) fits(want reflect.Type) bool {
	return p.supplies == want || want.Kind() == reflect.Interface && p.supplies.NumMethod() >= want.NumMethod() && p.supplies.Implements(want)
}

// Open opens another port for the same call, for a provider that builds on others.
func Open[P any](ctx context.Context, call *Invocation) (P, error) {
	port, err := call.Ports.open(ctx, call, reflect.TypeFor[P]())
	typed, _ := port.(P)
	return typed, err
}

// Endpoint is a provider that a credential is wanted for.
type Endpoint struct {
	// Name names the credential, such as "gitea-home".
	Name string
	// URL is where it will be sent, in the form of registry.ParseURL.
	URL string
	// Overridden says that an environment variable, and no file, chose URL's origin.
	Overridden bool
}

// Credentials finds the credential that an actor may send to an endpoint.
type Credentials interface {
	Resolve(ctx context.Context, actor policy.Actor, endpoint Endpoint) (redact.Secret, error)
}

// Credential resolves the call's credential for an endpoint, and masks it from
// everything that the call returns. It is for providers: handlers get ports.
func (c *Invocation) Credential(ctx context.Context, endpoint Endpoint) (redact.Secret, error) {
	if c.Spec.Credential == NoCredential || c.Credentials == nil {
		return "", envelope.Denied.New("credential.undeclared", "%s declares no credential class, so it gets no credential", c.Spec.ID)
	}
	secret, err := c.Credentials.Resolve(ctx, c.Actor, endpoint)
	c.Masker.Add(secret)
	return secret, err
}
