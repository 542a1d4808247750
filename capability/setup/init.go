package setup

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// InitInput describes a forge instance and its token.
type InitInput struct {
	Instance string        `json:"instance" role:"target" default:"home" prompt:"Name for this Gitea instance" help:"Name for the instance"`
	URL      string        `json:"url" role:"argument" validate:"required" prompt:"Its URL" help:"The server's URL, such as https://git.example.test"`
	Token    redact.Secret `json:"token" role:"input" default:"-" prompt:"Its access token (Settings > Applications; empty for none)" help:"The access token; none is needed behind a broker"`
	Force    bool          `json:"force" role:"argument" help:"Replace the instance's URL or token if it has another"`
}

// Canonicalize checks the name, the URL and the token.
func (in *InitInput) Canonicalize() error {
	var problems []error
	if !registry.ValidInstanceName(in.Instance) {
		problems = append(problems, capability.Field{Name: "instance"}.Invalid("must be "+registry.InstanceNameRule))
	}
	var err error
	if in.URL, err = registry.ParseURL(in.URL); err != nil {
		problems = append(problems, capability.Field{Name: "url"}.Invalid(err.Error()))
	}
	if !in.Token.IsToken() {
		problems = append(problems, capability.Field{Name: "token"}.Invalid(redact.TokenRule))
	}
	return envelope.Join(problems...)
}

// Initialized says what Init wrote.
type Initialized struct {
	Instance   string `json:"instance"`
	URL        string `json:"url"`
	ConfigPath string `json:"configPath"`
	// CredentialPath is absent if no token was given.
	CredentialPath string `json:"credentialPath,omitzero"`
	// Connection is what a first request to the instance showed.
	Connection string `json:"connection"`
}

// Home is the caller's configuration folder.
type Home interface {
	// Register adds an instance and its token, and keeps all else in their files.
	// Without in.Force it changes nothing if either would replace another.
	Register(ctx context.Context, in InitInput) (Initialized, error)
	// Examine runs every check of Doctor.
	Examine(ctx context.Context) []Check
}

// Init sets up an instance.
var Init = capability.Define(capability.Spec{
	ID: "init", Summary: "Set up a Gitea instance and its token",
	Description: "On a terminal it asks for what is missing. Otherwise give flags, and the token on standard input. " +
		"It never replaces a URL or a token without --force.",
	Examples: []string{"mosaic init", "mosaic init --instance home --url https://git.example.test --input token.txt"},
	Effect:   capability.BoundedMutation, Idempotency: capability.ProviderNative,
	Place: capability.OnSeat, Access: policy.Anyone, NotATool: true,
}, func(ctx context.Context, home Home, in InitInput) (Initialized, error) { return home.Register(ctx, in) })
