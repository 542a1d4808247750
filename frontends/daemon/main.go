package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/frontends/cli"
)

const usage = `mosaicd is the broker: it holds the credentials, applies the policy and keeps the trail.

Usage:
  mosaicd serve   --state DIR [--listen ADDR] [--database URL] [--allow-sign-up]
  mosaicd migrate --database URL --run | --verify
  mosaicd move    --state DIR --database URL
  mosaicd backup  --state DIR --output FILE
  mosaicd restore --state DIR --input FILE --key-file FILE
  mosaicd version

Each command has --help. All else is done with the mosaic command, on the operator's socket.
`

// A command declares its flags, and returns what runs once they are parsed.
type command func(flags *pflag.FlagSet, config *Config) func(context.Context) error

var commands = map[string]command{
	"serve": serveCommand, "backup": backupCommand, "restore": restoreCommand, "version": versionCommand,
	"migrate": migrateCommand, "move": moveCommand,
}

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
	flags.Usage = func() { // spaces keep the columns
		const values = "[=true|false]"
		fmt.Printf("Usage of %s:\n%s", flags.Name(), strings.ReplaceAll(flags.FlagUsages(), values, strings.Repeat(" ", len(values))))
	}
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
	err := cmp.Or(flags.Parse(args), cli.RefuseEmpty(flags))
	if err == nil && flags.NArg() > 0 {
		return errors.New("it takes flags only")
	}
	flags.VisitAll(func(f *pflag.Flag) {
		if _, needed := f.Annotations[isRequired]; needed && err == nil && f.Value.String() == "" {
			err = fmt.Errorf("--%s is missing", f.Name)
		}
		if f.Name == "database" && f.Changed && err == nil && holdsPassword(f.Value.String()) {
			err = errors.New("--database holds a password, which every user of this machine can read in the process list; put it in PGPASSWORD or ~/.pgpass")
		}
	})
	return err
}

func holdsPassword(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false // it is refused when it is opened
	}
	_, has := u.User.Password()
	return has || u.Query().Has("password")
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
