// Package home writes and examines the caller's own configuration folder.
package home

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/renameio/v2"
	"github.com/tidwall/sjson"

	"github.com/mosaicstack/mosaic/adapter/credfile"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/install"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/capability/textfile"
	"github.com/mosaicstack/mosaic/registry"
)

// Prober is what a health check asks of a forge.
type Prober interface {
	Version(ctx context.Context) (string, error)
	Viewer(ctx context.Context) (string, error)
}

// Home implements setup.Home.
type Home struct {
	Resolver *registry.Resolver
	// Connect returns a client for the forge at url.
	Connect func(url string, token redact.Secret) Prober
	// Invoker makes calls as the caller's own commands would, in either mode.
	Invoker capability.Invoker
	// Broker returns an Invoker for the mosaicd at a socket.
	Broker func(socket string) capability.Invoker
	// Installer is the one whose work Examine checks.
	Installer install.Installer
}

// Register implements setup.Home.
func (h Home) Register(ctx context.Context, in setup.InitInput) (setup.Initialized, error) {
	host, name := h.Resolver.Host, registry.Instance{Name: in.Instance}.CredentialName()
	done := setup.Initialized{Instance: in.Instance, URL: in.URL, ConfigPath: host.ConfigPath()}
	config, oldURL, err := h.withInstance(ctx, in)
	if err != nil {
		return done, err
	}
	oldToken, unreadable := credfile.Source{Host: host}.Stored(name)
	newURL, newToken := oldURL != in.URL, in.Token != "" && in.Token != oldToken
	switch {
	case newURL && oldURL != "" && !in.Force:
		return done, taken("the instance %q already has the URL %s", in.Instance, oldURL)
	case newToken && (oldToken != "" || unreadable != nil) && !in.Force:
		return done, taken("%s already holds another token", host.CredentialPath(name))
	case oldURL != "" && registry.Origin(oldURL) != registry.Origin(in.URL) && oldToken != "" && in.Token == "":
		return done, envelope.Invalid.New("init.token_required", "the stored token belongs to %s; give one for the new server", oldURL).At("token")
	}
	if done.Connection, err = h.firstRequest(ctx, in, oldToken); err != nil {
		return done, err
	}
	if in.Token != "" {
		done.CredentialPath = host.CredentialPath(name)
	}
	// The token goes first: the old one must never be left pointing at the new URL.
	if newToken {
		err = write(done.CredentialPath, fmt.Appendf(nil, "%s='%s'\n", credfile.Variable(name), in.Token.Reveal()), renameio.WithStaticPermissions(0o600))
	}
	if err == nil && newURL {
		err = write(done.ConfigPath, config)
	}
	if err != nil {
		return done, envelope.Failed.New("file.unwritable", "cannot write the configuration: %w", err)
	}
	return done, nil
}

func taken(format string, args ...any) error {
	return envelope.Failed.New("instance.exists", "%s; pass --force to replace it, or choose another --instance", fmt.Sprintf(format, args...))
}

// withInstance returns config.json with the instance's URL set, and the URL it had.
func (h Home) withInstance(ctx context.Context, in setup.InitInput) (config []byte, oldURL string, err error) {
	reg, err := h.Resolver.Registry()
	if err != nil {
		return nil, "", err
	}
	capability.Current(ctx).Add(reg.Warnings...)
	if i := slices.IndexFunc(reg.Gitea, func(i registry.Instance) bool { return i.Name == in.Instance }); i >= 0 {
		oldURL = reg.Gitea[i].FileURL
	}
	config, found, err := h.Resolver.Host.ReadFile(h.Resolver.Host.ConfigPath())
	if !found {
		config = fmt.Appendf(nil, `{"$schema": %q}`, registry.SchemaMarker)
	}
	if err == nil {
		config, err = textfile.Decode(config)
	}
	if err == nil {
		config, err = sjson.SetBytes(config, "instances.gitea."+in.Instance+".url", in.URL)
	}
	if err == nil {
		config, err = jsontext.AppendFormat(nil, config, jsontext.WithIndent("  "))
	}
	return append(config, '\n'), oldURL, err
}

// write replaces a file in one step. It writes through a link, as dotfile managers make.
func write(path string, data []byte, options ...renameio.Option) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o600, options...)
}

// firstRequest says how the instance answers. Only its refusal of a new token is an error: a
// server that is away may be set up all the same.
func (h Home) firstRequest(ctx context.Context, in setup.InitInput, oldToken redact.Secret) (string, error) {
	token := cmp.Or(in.Token, oldToken)
	if token == "" {
		capability.Current(ctx).Note("credential.missing", "no token was stored; in local mode, run `mosaic init` again with one")
		return "not tried", nil
	}
	status, detail, rejected := h.probe(ctx, in.Instance, in.URL, token)
	if rejected && in.Token != "" {
		return "", envelope.Unavailable.New("credential.rejected", "nothing was saved, because %s", detail)
	}
	if status != setup.OK {
		capability.Current(ctx).Note("init.check", "the settings are kept, but: %s", detail)
	}
	if status == setup.Problem {
		return "failed", nil
	}
	return detail, nil
}
