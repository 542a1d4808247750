package egress

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/secret"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// SecretPrefix starts the name of each secret that is a model API's key.
const SecretPrefix = "model-"

// ModelInput is one request to a model API.
type ModelInput struct {
	API    string `json:"api" role:"target,positional" validate:"required,max=64" help:"The API whose key is the secret model-<api>"`
	Path   string `json:"path" role:"target" default:"/" validate:"max=1024" help:"The path below the API's URL"`
	Method string `json:"method" role:"target" default:"POST" validate:"oneof=GET HEAD POST PUT PATCH DELETE" help:"The HTTP method"`
}

// Canonicalize refuses a path that a server could read otherwise than policy does.
// It drops a trailing slash, which many servers ignore.
func (in *ModelInput) Canonicalize() error {
	in.API = strings.ToLower(in.API)
	if !registry.ValidInstanceName(in.API) {
		return capability.Field{Name: "api"}.Invalid("must be " + registry.InstanceNameRule)
	}
	odd := func(c rune) bool { return c <= ' ' || c > '~' || strings.ContainsRune(`%\;?#`, c) }
	if in.Path != "/" && path.Clean("/"+in.Path) != strings.TrimSuffix(in.Path, "/") || strings.ContainsFunc(in.Path, odd) {
		return capability.Field{Name: "path"}.Invalid("must be a plain path such as /v1/messages")
	}
	in.Path = path.Clean("/" + in.Path)
	return nil
}

// Line is an open connection. For a model API it comes with the URL to ask and the key to add.
type Line struct {
	Conn net.Conn
	URL  *url.URL
	Key  redact.Secret
}

// Desk is what [Model] needs.
type Desk struct {
	Network Network
	Vault   secret.Vault
}

// APIs returns the URL of each model API that has a key for a seat, by the API's name.
func APIs(vault secret.Vault, seat string) map[string]string {
	urls := map[string]string{}
	for _, s := range vault.All() {
		if api, ok := strings.CutPrefix(s.Name, SecretPrefix); ok && (s.Seat == nil && urls[api] == "" || s.Seat != nil && *s.Seat == seat) {
			urls[api] = s.URL
		}
	}
	return urls
}

// Model allows one request to a model API, to which the broker adds the key.
var Model = capability.Define(capability.Spec{
	ID: "egress.model", Summary: "Reach a model API with the broker's key, as a seat's proxy does",
	Description: "In a seat, programs use <API>_BASE_URL, and each request is one such call. Run directly, it finds the key, connects and hangs up.",
	Examples:    []string{"mosaic egress model anthropic --path /v1/messages"},
	Effect:      capability.Read, Credential: capability.SeatCredential, Access: policy.Named, Place: capability.BrokerOnly, NotATool: true,
}, func(ctx context.Context, desk Desk, in ModelInput) (Connected, error) {
	call, name := capability.Current(ctx), SecretPrefix+in.API
	base := APIs(desk.Vault, call.Actor.Name)[in.API]
	address, err := url.Parse(base + in.Path)
	if base == "" || err != nil {
		return Connected{}, envelope.Unavailable.New("credential.missing", "mosaicd has no secret %[1]s for you; an operator can run `mosaic secret provider set %[1]s --url URL --input -`", name)
	}
	key, err := call.Credential(ctx, capability.Endpoint{Name: name, URL: base})
	if err != nil {
		return Connected{}, err
	}
	return connect(ctx, desk.Network, Destination(address), Line{URL: address, Key: key})
})

// OpenModel makes a call of [Model] on an engine in this process, and returns its line.
func OpenModel(ctx context.Context, invoker capability.Invoker, in ModelInput) (Line, error) {
	return take(ctx, invoker, Model, in)
}

// Destination returns the host and port that a URL names.
func Destination(u *url.URL) ConnectInput {
	usual := "443"
	if u.Scheme == "http" {
		usual = "80"
	}
	port, _ := strconv.Atoi(cmp.Or(u.Port(), usual))
	return ConnectInput{Host: u.Hostname(), Port: cmp.Or(port, -1)} // 0 would stand for the default
}
