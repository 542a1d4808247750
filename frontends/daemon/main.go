package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/capability/suggest"
)

const usage = `mosaicd is the broker: it holds the credentials, applies the policy and keeps the trail.

Usage:
  mosaicd serve   --state DIR [--listen ADDR] [--operator USER] [--key-file FILE]
  mosaicd backup  --state DIR --output FILE
  mosaicd restore --state DIR --input FILE --key-file FILE
  mosaicd version

Each command has --help. All else is done with the mosaic command, on the operator's socket.
`

// A command declares its flags, and returns what runs once they are parsed.
type command func(flags *pflag.FlagSet, config *Config) func(context.Context) error

var commands = map[string]command{"serve": serveCommand, "backup": backupCommand, "restore": restoreCommand, "version": versionCommand}

// Main runs mosaicd's command line, and returns the exit code: 2 for wrong usage and 1
// for any other failure. config supplies what flags do not.
func Main(config Config) int {
	name := "help"
	if len(os.Args) > 1 {
		name = os.Args[1]
	}
	if name == "--help" || name == "-h" || name == "help" {
		fmt.Print(usage)
		return 0
	}
	if commands[name] == nil {
		fmt.Fprintf(os.Stderr, "mosaicd has no command %q; %s\n", name, suggest.Hint(name, slices.Collect(maps.Keys(commands))))
		return 2
	}
	flags := pflag.NewFlagSet("mosaicd "+name, pflag.ContinueOnError)
	flags.SetOutput(os.Stdout)
	run := commands[name](flags, &config)
	if err := parse(flags, os.Args[2:]); errors.Is(err, pflag.ErrHelp) {
		return 0
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "mosaicd: %v; see `mosaicd %s --help`\n", err, name)
		return 2
	}
	// The first signal drains; a second ends the process at once, which is safe too.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	if err := run(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "mosaicd:", err)
		return 1
	}
	return 0
}

const isRequired = "required"

func required(flags *pflag.FlagSet, value *string, name, usage string) {
	flags.StringVar(value, name, *value, usage+" (required)")
	_ = flags.SetAnnotation(name, isRequired, nil)
}

func parse(flags *pflag.FlagSet, args []string) error {
	err := flags.Parse(args)
	if err == nil && flags.NArg() > 0 {
		return errors.New("it takes flags only")
	}
	flags.VisitAll(func(f *pflag.Flag) {
		if _, needed := f.Annotations[isRequired]; needed && err == nil && f.Value.String() == "" {
			err = fmt.Errorf("--%s is missing", f.Name)
		}
	})
	return err
}

func serveCommand(flags *pflag.FlagSet, config *Config) func(context.Context) error {
	required(flags, &config.StateDir, "state", "the `folder` for the database, the key and the sockets; it is made if missing")
	flags.StringVar(&config.Listen, "listen", cmp.Or(config.Listen, "127.0.0.1:14242"), "TCP `address` for health, metrics and OpenAPI, or off")
	flags.StringSliceVar(&config.Operators, "operator", config.Operators, "another system `user` who is an operator (repeatable)")
	flags.StringVar(&config.KeyFile, "key-file", config.KeyFile, "the master key's `file` (default: systemd's credential "+keyName+", else one in the state folder)")
	var level slog.Level
	flags.TextVar(&level, "log-level", slog.LevelInfo, "the least `level` to log: debug, info, warn or error; at debug every call is logged")
	return func(ctx context.Context) error {
		if config.Listen == "off" {
			config.Listen = ""
		}
		if os.Getenv("GOGC") == "" {
			// The heap is so small that the default collects many times a second. The
			// ballast, which is never touched, gives it a floor without raising its growth.
			debug.SetGCPercent(200)
			defer runtime.KeepAlive(make([]byte, 8<<20))
		}
		config.Log = cmp.Or(config.Log, slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level})))
		d, err := Start(ctx, *config)
		if err != nil {
			return err
		}
		d.announce()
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
	d.log.Info("ready", "version", setup.ThisBuild().Version, "operatorSocket", d.State.OperatorSocket(), "listen", d.Addr,
		"seats", len(d.seats.Seats()), "policyRevision", d.policies.Current().Revision, "instances", len(reg.Gitea))
}

func backupCommand(flags *pflag.FlagSet, config *Config) func(context.Context) error {
	var output string
	required(flags, &config.StateDir, "state", "the daemon's `folder`; it may be running")
	required(flags, &output, "output", "the new `file` to write")
	return func(ctx context.Context) error {
		err := Backup(ctx, config.StateDir, output)
		if err == nil {
			fmt.Printf("Wrote %s. Restoring it needs the master key (%s), which is not in it: keep a copy of that somewhere else.\n", output, keyName)
		}
		return err
	}
}

func restoreCommand(flags *pflag.FlagSet, config *Config) func(context.Context) error {
	var input string
	required(flags, &config.StateDir, "state", "the `folder` to restore into; it must hold no database")
	required(flags, &input, "input", "the backup `file`")
	required(flags, &config.KeyFile, "key-file", "the `file` with the backup's master key")
	keepKeyOut := flags.Bool("keep-key-out", false, "do not copy the key into the folder, as when systemd supplies it")
	return func(ctx context.Context) error {
		records, err := Restore(ctx, input, config.StateDir, config.KeyFile, *keepKeyOut)
		if err == nil {
			fmt.Printf("Restored %s; its trail of %d records verifies.\n", config.StateDir, records)
		}
		return err
	}
}

func versionCommand(*pflag.FlagSet, *Config) func(context.Context) error {
	return func(context.Context) error {
		_, err := fmt.Println("mosaicd", setup.ThisBuild().Version)
		return err
	}
}
