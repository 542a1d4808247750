//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
	"github.com/mosaicstack/mosaic/frontends/internal/sample"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
	"github.com/mosaicstack/mosaic/transport/loopback"
)

// dashboard is the built mosaicd, a repository on the real Gitea, and a tab in Chromium.
type dashboard struct {
	*launch.Daemon
	sample.Site
	t       *testing.T
	address string
	orders  io.Writer
	answers *bufio.Reader
}

func openDashboard(t *testing.T) *dashboard {
	is, server := is.New(t), realGitea(t)
	d := &dashboard{t: t, Site: sample.Site{Stage: t, Forge: server.NewRepo(t), Network: fault.NewProxy(server.URL)}}
	t.Cleanup(d.Network.Close)
	dir, err := os.MkdirTemp("", "mosaicd-") //nolint:usetesting // a test's name would make its sockets' paths too long
	is.NoErr(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	d.Daemon, err = launch.New(dir, d.Network.URL)
	is.NoErr(err)
	d.address, err = loopback.Reserve(t.Context())
	is.NoErr(err)
	d.Site.State, d.Site.URL = d.Daemon.State, "http://"+d.address
	d.start()
	t.Cleanup(func() { _ = d.Signal(syscall.SIGKILL) })
	d.startBrowser()
	return d
}

func (d *dashboard) start() { is.New(d.t).NoErr(d.Start(d.t.Context(), "--listen", d.address)) }

func (d *dashboard) startBrowser() {
	is := is.New(d.t)
	chromium, err := exec.LookPath("chromium")
	is.NoErr(err) // `make e2e` installs it
	driver := exec.Command("node", "testdata/browser.cjs", chromium, d.Site.URL)
	driver.Env, driver.Stderr = append(os.Environ(), "NODE_PATH="+filepath.Join(os.Getenv("MOSAIC_TOOLS"), "browser/node_modules")), os.Stderr
	orders, err := driver.StdinPipe()
	is.NoErr(err)
	answers, err := driver.StdoutPipe()
	is.NoErr(err)
	is.NoErr(driver.Start())
	d.orders, d.answers = orders, bufio.NewReader(answers)
	d.t.Cleanup(func() {
		if problem := d.try("quiet"); problem != "" {
			d.t.Error(problem)
		}
		_, _ = orders.Close(), driver.Wait()
	})
}

// try runs one of the verbs of testdata/browser.cjs, and returns what went wrong.
func (d *dashboard) try(words ...string) (problem string) {
	order, _ := json.Marshal(words)
	fmt.Fprintf(d.orders, "%s\n", order)
	if answer, err := d.answers.ReadBytes('\n'); err != nil || json.Unmarshal(answer, &problem) != nil {
		return fmt.Sprintf("the browser's driver has ended: %v", err)
	}
	return problem
}

func (d *dashboard) do(words ...string) {
	d.t.Helper()
	if problem := d.try(words...); problem != "" {
		d.t.Fatalf("%q: %s", words, problem)
	}
}

// submit fills in a form, by pairs of a label and a text, and presses a button.
func (d *dashboard) submit(button string, pairs ...string) {
	d.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		d.do("fill", pairs[i], pairs[i+1])
	}
	d.do("click", button)
}

// inspect has axe-core judge the page on a light desktop and on a dark phone. If MOSAIC_SCREENSHOTS
// names a folder, it also leaves pictures there, of both in both themes.
func (d *dashboard) inspect(name string) {
	d.t.Helper()
	folder := os.Getenv("MOSAIC_SCREENSHOTS")
	looks := [][2]string{{"dark", "390"}, {"light", "1280"}}
	if folder != "" {
		looks = append([][2]string{{"light", "390"}, {"dark", "1280"}}, looks...)
	}
	for i, look := range looks {
		problem := d.try("look", look[0], look[1])
		if folder != "" {
			d.do("shoot", filepath.Join(folder, fmt.Sprintf("%s-%s-%s.png", name, look[0], look[1])))
		}
		if i >= len(looks)-2 {
			problem += d.try("axe")
		}
		if problem != "" {
			d.t.Errorf("%s, %s: %s", name, look, problem)
		}
	}
}

// printedLink returns the link for the first admin.
func (d *dashboard) printedLink() (link string) {
	for poll := capability.NewPoller(10 * time.Second); link == "" && poll.Again(d.t.Context()); {
		printed, _ := os.ReadFile(d.LogPath + ".out")
		link = regexp.MustCompile(`http\S+/setup\?token=\w+`).FindString(string(printed))
	}
	return link
}

// filled gives the daemon the demo's data, and signs in as its admin.
func (d *dashboard) filled() *sample.Filled {
	is.New(d.t).NoErr(d.Provision(d.t.Context(), d.Forge.Server.Tokens[giteatest.Alice], policy.Packaged()))
	f := d.Fill(d.t.Context())
	d.do("open", "/")
	d.submit("Sign in", "Email", sample.Email, "Password", f.Password.Reveal())
	d.do("sees", "Needs you")
	return f
}
