package daemon

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/capability/setup"
)

const (
	databaseUsage = "a postgres:// `URL`; keep its password in PGPASSWORD or ~/.pgpass"
	keyFileUsage  = "the master key's `file` (default: systemd's credential " + keyName + ", else one in the state folder)"
)

func serveCommand(flags *pflag.FlagSet, config *Config) func(context.Context) error {
	required(flags, &config.StateDir, "state", "the `folder` for the database, the key and the sockets; it is made if missing")
	flags.StringVar(&config.Listen, "listen", cmp.Or(config.Listen, "127.0.0.1:14242"), "the gateway's TCP `address`, or off")
	flags.StringVar(&config.Database, "database", config.Database, databaseUsage+" (default: SQLite in the state folder)")
	flags.BoolVar(&config.AllowSignUp, "allow-sign-up", config.AllowSignUp, "let anyone who reaches the gateway make an account")
	flags.StringVar(&config.CertFile, "tls-cert", config.CertFile, "the gateway's certificate chain, in a PEM `file`")
	flags.StringVar(&config.CertKeyFile, "tls-key", config.CertKeyFile, "that certificate's key `file`")
	flags.StringVar(&config.PublicURL, "public-url", config.PublicURL, "the `URL` at which people reach the gateway")
	flags.BoolVar(&config.BehindProxy, "behind-proxy", config.BehindProxy, "a proxy provides TLS, sets X-Forwarded-For, and is the only way to the gateway")
	flags.StringVar(&config.OIDCIssuer, "oidc-issuer", config.OIDCIssuer, "the `URL` of an OpenID Connect provider to sign in with")
	flags.StringVar(&config.OIDCClientID, "oidc-client-id", config.OIDCClientID, "the gateway's client `id` there")
	flags.StringSliceVar(&config.Operators, "operator", config.Operators, "another system `user` who is an operator (repeatable)")
	flags.StringVar(&config.KeyFile, "key-file", config.KeyFile, keyFileUsage)
	flags.StringVar(&config.EmbeddingModel, "embedding-model", cmp.Or(config.EmbeddingModel, DefaultEmbeddingModel), "the `model` to ask of the server that the secret embeddings is for")
	var level slog.Level
	flags.TextVar(&level, "log-level", slog.LevelInfo, "the least `level` to log: debug, info, warn or error; at debug every call is logged")
	return func(ctx context.Context) error {
		if config.Listen == "off" {
			config.Listen = ""
		}
		paceCollector()
		config.Log = cmp.Or(config.Log, slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level})))
		d, err := Start(ctx, *config)
		if err != nil {
			return err
		}
		d.announce()
		if link, err := d.SetUpLink(ctx); link != "" && err == nil { // not in the log, which others may collect
			fmt.Printf("There is no admin yet. Open this link to become one; it works once:\n\n  %s\n\n", link)
		}
		<-ctx.Done()
		d.log.Info("draining")
		defer d.log.Info("stopped")
		return d.Close()
	}
}

// announce logs where the daemon is, and what in its configuration will make calls fail.
func (d *Daemon) announce() {
	reg, err := d.shared.Resolver.Registry()
	if err != nil {
		d.log.Warn("forge calls will fail until the registry is corrected", "error", err)
	}
	for _, warning := range reg.Warnings {
		d.log.Warn(warning.Message)
	}
	d.log.Info("ready", "version", setup.ThisBuild().Version, "operatorSocket", d.State.OperatorSocket(), "listen", d.Addr, "url", d.URL,
		"seats", len(d.seats.Seats()), "policyRevision", d.policies.Current().Revision, "instances", len(reg.Gitea))
}
