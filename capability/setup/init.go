package setup

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/install"
	"github.com/mosaicstack/mosaic/capability/persona"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// InitInput describes a forge instance, its token, and the first fields of the documents.
type InitInput struct {
	Instance string        `json:"instance" role:"target" default:"home" prompt:"Name for this Gitea instance" help:"Name for the instance"`
	URL      string        `json:"url" role:"argument" validate:"required" prompt:"Its URL" help:"The server's URL, such as https://git.example.test"`
	Token    redact.Secret `json:"token" role:"input" default:"-" prompt:"Its access token (Settings > Applications; empty for none)" help:"The access token; none is needed behind a broker"`
	Force    bool          `json:"force" role:"argument" help:"Replace a URL, a token or a document's field that has another value"`

	UserName  string `json:"userName" role:"argument" prompt:"Your name (optional, like the rest)" help:"Your name, for USER.md"`
	Timezone  string `json:"timezone" role:"argument" prompt:"Your time zone" help:"Your time zone, for USER.md"`
	AgentName string `json:"agentName" role:"argument" prompt:"A name for your agents" help:"What your agents are called, for SOUL.md"`
	Style     string `json:"style" role:"argument" prompt:"How they should write" help:"How your agents write, for SOUL.md"`
}

// Canonicalize checks the name, the URL, the token and the answers.
func (in *InitInput) Canonicalize() error {
	problems := []error{
		persona.CheckValue("userName", &in.UserName), persona.CheckValue("timezone", &in.Timezone),
		persona.CheckValue("agentName", &in.AgentName), persona.CheckValue("style", &in.Style),
	}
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
	// Version is that of the framework's files, and Skills names those that Claude Code now has.
	Version string   `json:"version"`
	Skills  []string `json:"skills"`
}

// Home is the caller's configuration folder.
type Home interface {
	// Register adds an instance and its token, and keeps all else in their files.
	// Without in.Force it changes nothing if either would replace another.
	Register(ctx context.Context, in InitInput) (Initialized, error)
	// UseBroker names a mosaicd's socket in the topology, once that has answered.
	UseBroker(ctx context.Context, in ConnectInput) (Connected, error)
	// Examine runs every check of Doctor.
	Examine(ctx context.Context) []Check
}

// Wizard is what Init works with.
type Wizard struct {
	Home      Home
	Installer install.Installer
}

// Init sets up everything that a first use needs.
var Init = capability.Define(capability.Spec{
	ID: "init", Summary: "Set up a Gitea instance, the framework's files, your documents and skills",
	Description: "On a terminal it asks for what is missing. Otherwise give flags, and the token on standard input. " +
		"It never replaces a URL, a token or a field of your documents without --force. It ends as `mosaic install` does.",
	Examples: []string{"mosaic init", "mosaic init --instance home --url https://git.example.test --input token.txt --user-name Ada"},
	Effect:   capability.BoundedMutation, Idempotency: capability.ProviderNative,
	Place: capability.OnSeat, Access: policy.Anyone, NotATool: true,
}, func(ctx context.Context, w Wizard, in InitInput) (Initialized, error) {
	done, err := w.Home.Register(ctx, in)
	if err != nil {
		return done, err
	}
	var installed install.Installed
	if err = persona.Seed(ctx, w.Installer.Shelf, in.Force, in.answers()...); err == nil {
		installed, err = w.Installer.Install(ctx)
	}
	if done.Version, done.Skills = installed.Version, installed.Skills; err != nil {
		return done, envelope.Failed.New("init.unfinished", "the instance is saved, but the rest is not set up: %s", envelope.Classify(err, "").Message).WithData()
	}
	return done, nil
})

func (in InitInput) answers() []persona.Answer {
	return []persona.Answer{
		{Document: persona.User, Key: "name", Value: in.UserName},
		{Document: persona.User, Key: "timezone", Value: in.Timezone},
		{Document: persona.Soul, Key: "name", Value: in.AgentName},
		{Document: persona.Soul, Key: "style", Value: in.Style},
	}
}
