package cli_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/frontends/cli"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

type shell struct {
	*mosaictest.Harness
	t *testing.T
}

func newShell(t *testing.T) shell { return shell{mosaictest.New(t), t} }

// run takes the words of a line; ” is an empty one.
func (s shell) run(line, stdin string) (stdout, stderr string, code int) {
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.TrimPrefix(args[i], "''")
	}
	var out, errs bytes.Buffer
	client := s.As(policy.Implementer)
	code = cli.Run(s.t.Context(), cli.Env{
		Args: args, Stdin: strings.NewReader(stdin), Stdout: &out, Stderr: &errs, Getenv: s.Host.Getenv, Catalog: client.Catalog(), Invoker: client,
	})
	return out.String(), errs.String(), code
}

const comment = "git issue comment 1 --repo acme/widgets "

func TestAUsageErrorIsOneEnvelopeAndSendsNothing(t *testing.T) {
	s := newShell(t)
	for line, want := range map[string]string{
		"":                                     "needs a command",
		"git isue list":                        `did you mean "issue"`,
		"git issue ls":                         `did you mean "list"`,
		"git issue list --lable x":             `did you mean "--label"`,
		"git issue view":                       "<number> is missing",
		"git issue view one":                   "number must be a whole number",
		"git issue view 1":                     "pass --repo",
		"git issue view 1 --repo ''":           "--repo is empty",
		"git issue view 1 --repo a/b --repo c": "more than once",
		"git issue view 1 --timeout soon":      "length of time",
		"git issue list --repo a/b --limit 0":  "limit must be at least 1",
		comment:                                "--input is missing",
		comment + "CANARY":                     "text goes in a file",
		comment + "--body=CANARY":              `no flag "--body"; text goes in a file`,
		comment + "--input CANARY":             "no such file",
		comment + "--input /":                  "is a directory",
		comment + "--input /dev/zero":          "larger than the limit of 1 MiB",
		comment + "--input -":                  "body is empty",
		"mcp server add docs --url https://docs.example.test --input -": "what --input gave is empty",
		"version --correlation-id CANARY/x":                             "correlation id must be",
	} {
		stdout, stderr, code := s.run("--format json "+line, "")
		var res envelope.Raw
		if err := json.Unmarshal([]byte(stdout), &res); err != nil || code != 2 || res.Status != envelope.Invalid || stderr != "" ||
			!strings.Contains(res.Diagnostics[0].Message, want) || strings.Contains(stdout, "CANARY") || strings.Count(stdout, "\n") != 1 {
			t.Errorf("%s: want %q, got exit %d: %s%s", line, want, code, stdout, stderr)
		}
	}
	is.New(t).Equal(s.Forge.Calls(), 0)
}

func TestABodyIsKeptAsItWasSaved(t *testing.T) {
	is, s := is.New(t), newShell(t)
	s.Forge.AddIssue(gittest.Issue{Title: "Thread"})
	for _, saved := range []string{" é\r\n", "\ufeff é\r\n", "\xff\xfe \x00\xe9\x00\r\x00\n\x00"} {
		_, _, code := s.run(comment+"--input -", saved)
		is.Equal(code, 0)
	}
	_, stderr, code := s.run(comment+"--input -", " \xe9")
	is.True(code == 2 && strings.Contains(stderr, "not valid UTF-8"))
	is.Equal(s.Forge.Comments(1), []string{" é\r\n", " é\r\n", " é\r\n"})
}

func TestAProvidersTextIsInert(t *testing.T) {
	is, s := is.New(t), newShell(t)
	s.Forge.AddIssue(gittest.Issue{Title: "older"})
	s.Forge.AddIssue(gittest.Issue{Title: "a\x1b[2Jb\n9 forged\u202e", Body: "one\r\ntwo\rthree\u009b"})
	stdout, stderr, _ := s.run("git issue list --repo acme/widgets --limit 1", "")
	lines := strings.Split(stdout, "\n")
	is.Equal(len(lines), 3)
	is.True(strings.HasPrefix(lines[1], `2       a\u001b[2Jb 9 forged\u202e  open   alice`))
	is.Equal(strings.Index(lines[0], "STATE"), strings.Index(lines[1], "open"))
	is.Equal(stderr, "1 of 2 shown; use --limit N or --all for more\n")
	stdout, _, _ = s.run("git issue view #2 --repo acme/widgets", "")
	is.True(strings.HasSuffix(stdout, "\n\none\ntwo\\u000dthree\\u009b\n"))
	stdout, _, _ = s.run("git issue list --repo acme/widgets --format=ndjson", "")
	is.True(strings.Count(stdout, "\n") == 2 && strings.HasPrefix(stdout, `{"number":2,`))
}

func TestHelpAndVersionNeedNoConfiguration(t *testing.T) {
	is, s := is.New(t), newShell(t)
	s.WriteFile(s.Host.ConfigPath(), "broken")
	s.WriteFile(s.Host.UserTopologyPath(), "broken")
	for line, want := range map[string]string{
		"": "5 uncertain", "help git": "issue", "git issue comment -h": "mosaic operation reconcile <key>", "--version": "platform", "completion zsh": "#compdef",
	} {
		stdout, _, code := s.run(line, "")
		is.True(code == 0 && strings.Contains(stdout, want))
	}
	_, _, code := s.run("git issue list --repo acme/widgets", "")
	is.True(code == 2 && s.Forge.Calls() == 0)
}

func TestAReadThatCannotBeShownIsNoSuccess(t *testing.T) {
	is, client := is.New(t), newShell(t).As(policy.Reader)
	readOnly, err := os.Open(os.DevNull)
	is.NoErr(err)
	defer readOnly.Close()
	var stderr bytes.Buffer
	code := cli.Run(t.Context(), cli.Env{Args: []string{"version"}, Stdout: readOnly, Stderr: &stderr, Getenv: os.Getenv, Catalog: client.Catalog(), Invoker: client})
	is.True(code == 6 && strings.Contains(stderr.String(), "output.unwritable"))
}

func TestTextThatIsPipedButNotAskedForGetsANote(t *testing.T) {
	is, client := is.New(t), newShell(t).As(policy.Implementer)
	noted := func(piped string, flags ...string) bool {
		stdin, w, err := os.Pipe()
		is.NoErr(err)
		defer stdin.Close()
		_, err = w.WriteString(piped)
		is.NoErr(errors.Join(err, w.Close()))
		var errs bytes.Buffer
		args := append(strings.Fields("git issue create --repo acme/widgets --title T"), flags...)
		is.Equal(cli.Run(t.Context(), cli.Env{Args: args, Stdin: stdin, Stdout: io.Discard, Stderr: &errs, Getenv: os.Getenv, Catalog: client.Catalog(), Invoker: client}), 0)
		return strings.Contains(errs.String(), "pass --input -")
	}
	is.True(noted("text"))
	is.True(!noted("text", "--input", "-"))
	is.True(!noted("") || runtime.GOOS != "linux") // elsewhere a pipe's end may look like text
}
