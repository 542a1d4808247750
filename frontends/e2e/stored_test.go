//go:build e2e

package e2e

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/keyring"
	"github.com/mosaicstack/mosaic/adapter/store"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
	"github.com/mosaicstack/mosaic/policy"
)

// A sample is an archive of what one release stored, and of what that release answered about it:
//
//	state/        mosaicd's database, with its trail and ledger, and the key that was made for the sample
//	postgres.sql  the same on PostgreSQL
//	local/        a home in local mode, with its ledger, its mailbox, a fleet-comms repository and a file of events
//	answers.json  a list of answer
const samples = "testdata/stored"

// The sample's one secret.
const sampleName, sampleURL, sampleSecret = "gitea-old", "https://git.example.test", "a-secret-that-opens-nothing"

// answer is what a command's data was. Who is "local", "operator" or a seat.
type answer struct {
	Who     string         `json:"who"`
	Command string         `json:"command"`
	Data    jsontext.Value `json:"data"`
}

// heirloom is a folder that is laid out as a sample.
type heirloom struct {
	*launch.Daemon
	t     *testing.T
	dir   string
	forge shell
}

func newHeirloom(t *testing.T) heirloom {
	h := heirloom{t: t, dir: t.TempDir(), forge: newShell(t)}
	var err error
	h.Daemon, err = launch.New(h.dir, h.forge.Forge.URL)
	is.New(t).NoErr(err)
	return h
}

// ask runs a shell command that ends in a call of mosaic, and returns its data.
func (h heirloom) ask(who, command string) jsontext.Value {
	h.t.Helper()
	env := h.Operator.Environ
	if who == "local" {
		env = []string{"HOME=" + filepath.Join(h.dir, "local"), env[1], "MOSAIC_SEAT=dev", "MOSAIC_GITEA_HOME_TOKEN=" + h.forge.Token.Reveal()}
	} else if who != "operator" {
		seat, _ := h.SeatHost(who)
		env = seat.Environ
	}
	var res struct {
		Data jsontext.Value `json:"data"`
	}
	out := output(h.t, h.dir, env, "bash", "-ec", "{ "+command+" --format json\n} > out || { cat out >&2; exit 1; }; cat out")
	is.New(h.t).NoErr(json.Unmarshal([]byte(out), &res))
	return res.Data
}

// register leads the local home to the test's own forge, and to the git repository of its messages.
func (h heirloom) register() {
	output(h.t, h.dir, nil, "sh", "-ec", `install -D -t local/.config/mosaic "$0"; git init -q --bare --template= local/comms.git
		git config --file local/.gitconfig "url.$PWD/local/.insteadOf" /sample/
		echo '{"schemaVersion": 1, "mode": "local", "site": "home", "comms": {"local": {"kind": "fleet-comms", "url": "/sample/comms.git", "peers": ["dev"]}}}' > local/.config/mosaic/topology.json`,
		h.Operator.ConfigPath())
}

func TestWhatEachReleaseStoredStillOpens(t *testing.T) {
	needRoot(t) // who is the samples' operator
	t.Parallel()
	archives, _ := filepath.Glob(samples + "/*.tar.gz")
	is.New(t).True(len(archives) > 0)
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			is, h := is.New(t), newHeirloom(t)
			output(t, "", nil, "tar", "--no-same-owner", "-C", h.dir, "-xf", archive)
			h.register()
			h.agrees()
			is.Equal(h.forge.Forge.Calls(), 0) // the old key was not sent again
			h.opensTheSecret()

			database := realPostgres(t).URL
			output(t, h.dir, nil, postgresProgram(t, "psql"), "--quiet", "--set", "ON_ERROR_STOP=1", "--file", "postgres.sql", database)
			output(t, "", nil, "mosaicd", "migrate", "--run", "--database", database)
			is.NoErr(os.Remove(h.State.Database()))
			h.agrees("--database", database)
		})
	}
}

// agrees starts mosaicd, and asks everything again.
func (h heirloom) agrees(flags ...string) {
	is := is.New(h.t)
	is.NoErr(h.Start(h.t.Context(), flags...))
	defer func() { is.NoErr(h.Stop()) }()
	var answers []answer
	text, _ := os.ReadFile(filepath.Join(h.dir, "answers.json"))
	is.NoErr(json.Unmarshal(text, &answers))
	for _, then := range answers {
		now := h.ask(then.Who, then.Command)
		const keeps = `input as $was | contains($was | del(.total?, (.. | objects | .socket)))` // lists grow, and folders move
		is.NoErr(os.WriteFile(filepath.Join(h.dir, "both"), append(now.Clone(), then.Data...), 0o600))
		if output(h.t, h.dir, nil, "jq", keeps, "both") != "true" {
			h.t.Errorf("%s %v\nanswered %.3000s\nand now  %.3000s", then.Command, flags, then.Data, now)
		}
	}
}

// opensTheSecret looks into the store, since no capability returns a secret.
func (h heirloom) opensTheSecret() {
	is, ctx := is.New(h.t), h.t.Context()
	keys, err := keyring.Load(h.State.KeyFile())
	is.NoErr(err)
	db, err := store.Open(ctx, h.State.Database(), slog.New(slog.DiscardHandler))
	is.NoErr(err)
	defer db.Close()
	secrets, err := db.Secrets(ctx, keys.Secrets)
	is.NoErr(err)
	secret, err := secrets.Resolve(ctx, policy.Actor{Kind: policy.Operator}, capability.Endpoint{Name: sampleName, URL: sampleURL})
	is.NoErr(err)
	is.Equal(secret.Reveal(), sampleSecret)
}

func postgresProgram(t *testing.T, name string) string {
	return filepath.Join(filepath.Dir(output(t, "", nil, "sh", "-c", "realpath $(command -v postgres-17)")), name)
}
