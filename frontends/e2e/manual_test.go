//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/frontends/internal/manual"
	"github.com/mosaicstack/mosaic/transport/loopback"
)

// reader follows one page of the manual, in one shell, on a station.
type reader struct {
	*station
	// before and after are scripts around the page's own.
	before, after string
	// swaps holds pairs of the manual's words and this machine's.
	swaps []string
}

func TestManual(t *testing.T) {
	t.Parallel()
	pages, err := manual.Load(os.DirFS(checkoutRoot))
	is.New(t).NoErr(err)
	for _, page := range slices.DeleteFunc(pages, func(p manual.Page) bool { return !slices.ContainsFunc(p.Blocks, manual.Block.Runs) }) {
		name := strings.TrimSuffix(filepath.Base(page.Path), ".md")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newReader(t)
			if prepare := worlds[name]; prepare != nil {
				prepare(r)
			}
			r.follow(page)
			if name == "tutorial" {
				checkJourney(r)
			}
		})
	}
}

// newReader starts in a home that holds only the files that the manual says to have ready.
func newReader(t *testing.T) *reader {
	r := &reader{station: newBareStation(t)}
	address, err := loopback.Reserve(t.Context())
	is.New(t).NoErr(err)
	r.swaps = []string{"acme/widgets", r.repo.FullName(), "127.0.0.1:14242", address, "mosaicd serve ", "mosaicd serve --listen " + address + " "}
	r.save("token.txt", r.token)
	r.save("reviewer-token.txt", r.repo.Server.Tokens[giteatest.Bob].Reveal())
	return r
}

func (r *reader) save(name, text string) {
	is.New(r.t).NoErr(os.WriteFile(filepath.Join(r.dir, name), []byte(text+"\n"), 0o644))
}

// localize also turns every server that the manual names into the test's own Gitea.
func (r *reader) localize(text string) string {
	return regexp.MustCompile(`https://[\w.-]+`).ReplaceAllLiteralString(strings.NewReplacer(r.swaps...).Replace(text), r.repo.Server.URL)
}

const blockMark = "\n@@ block\n"

// script joins a page's blocks. It prints a mark before each, to tell their output apart.
func (r *reader) script(page manual.Page) string {
	script := "set -euo pipefail\ntrap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT\n" + r.before + "\n"
	for _, block := range page.Blocks {
		script += "printf '" + blockMark + "'\n"
		if block.Runs() {
			script += block.Text
		} else if block.File != "" {
			script += fmt.Sprintf("mkdir -p %s; cat > %s <<'SAMPLE'\n%sSAMPLE\n", filepath.Dir(block.File), block.File, block.Text)
		}
	}
	return r.localize(script + r.after)
}

func (r *reader) follow(page manual.Page) {
	r.save(".page.sh", r.script(page))
	cmd := r.command("exec bash .page.sh > .page.log 2>&1")
	cmd.SysProcAttr.Setpgid = true
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err := cmd.Run()
	log, _ := os.ReadFile(filepath.Join(r.dir, ".page.log"))
	printed := strings.Split(string(log), blockMark)
	if last := len(printed) - 1; err != nil {
		r.t.Fatalf("%s:%d: %v\n%s", page.Path, append([]manual.Block{{}}, page.Blocks...)[last].Line, err, printed[last])
	}
	if strings.Contains(string(log), r.token) {
		r.t.Error("a command printed the token")
	}
	for i, block := range page.Blocks {
		if block.IsOutput() && !shows(printed[i], r.localize(block.Text)) {
			r.t.Errorf("%s:%d: the manual shows\n%sbut the commands printed\n%s", page.Path, block.Line, block.Text, printed[i])
		}
	}
}

// shows reports whether printed has each line of sample, in order, whatever the width of its columns.
func shows(printed, sample string) bool {
	squeeze := regexp.MustCompile(`[ \t]+`)
	pattern := strings.NewReplacer("…", ".*", "\n", " ?\n(?:.*\n)*").Replace(regexp.QuoteMeta(squeeze.ReplaceAllString(sample, " ")))
	return regexp.MustCompile("(?m)^" + pattern).MatchString(squeeze.ReplaceAllString(printed, " "))
}

// checkJourney asks the forge, and then a restarted mosaicd, what the tutorial has done.
func checkJourney(r *reader) {
	is := is.New(r.t)
	var pull struct {
		Merged bool   `json:"merged"`
		Commit string `json:"merge_commit_sha"`
	}
	var main struct {
		Commit struct {
			ID string `json:"id"`
		} `json:"commit"`
	}
	var reviews []struct {
		State string `json:"state"`
		User  struct {
			Login string `json:"login"`
		} `json:"user"`
	}
	r.repo.Call(giteatest.Alice, http.MethodGet, "~/pulls/1", nil, &pull)
	r.repo.Call(giteatest.Alice, http.MethodGet, "~/branches/main", nil, &main)
	r.repo.Call(giteatest.Alice, http.MethodGet, "~/pulls/1/reviews", nil, &reviews)
	is.True(pull.Merged && pull.Commit == main.Commit.ID)
	is.True(len(reviews) == 1 && reviews[0].State == "APPROVED" && reviews[0].User.Login == giteatest.Bob)

	r.must(`mosaicd serve --state mosaicd --listen off 2>/dev/null & trap "kill $!; wait" EXIT
		mosaic connect mosaicd; mosaic audit trail verify
		mosaic seat run dev-1 --workspace widgets -- sh -ec 'git pull -q; sh greet.sh Grace; cat README.md'
		mosaic audit event list --all --capability git.pr.merge --format ndjson > merges
		echo "approved merges: $(grep '"succeeded"' merges | grep approvalId | grep -c '"lead"')"
		if grep -rqFf token.txt mosaicd mosaicd.log widgets .config .local .cache; then echo "the token is stored in the clear"; exit 1; fi`,
		"Hello, Grace!", "Usage: sh greet.sh NAME", "approved merges: 1\n")
}
