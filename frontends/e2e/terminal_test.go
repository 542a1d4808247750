//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
)

// console is an interactive shell, 80 columns wide, on a tmux server of its own.
type console struct {
	shell
	socket string
}

func (s shell) console(program string) console {
	dir, err := os.MkdirTemp("", "console-") // a socket's path must be short
	is.New(s.t).NoErr(err)
	c := console{s, dir + "/tmux"}
	c.tmux("-f", "/dev/null", "-u", "new-session", "-d", "-x", "80", "-y", "50", "-c", s.Dir, program)
	s.t.Cleanup(func() { c.tmux("kill-server"); _ = os.RemoveAll(dir) })
	return c
}

func (c console) tmux(args ...string) string {
	cmd := exec.Command("tmux", append([]string{"-S", c.socket}, args...)...)
	// A shell saves its history as it dies, which must not be into a home that is being removed.
	own := filepath.Dir(c.socket)
	cmd.Env = slices.Concat(c.Host.Environ, []string{"LANG=C.UTF-8", "SHELL=/bin/sh", "HISTFILE=/dev/null", "XDG_DATA_HOME=" + own, "XDG_CACHE_HOME=" + own, "XDG_CONFIG_HOME=" + own})
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.t.Fatalf("tmux %s: %v: %s", args[0], err, out)
	}
	return string(out)
}

// typeUntil types keys, and returns the screen, with its colours, once it shows want.
func (c console) typeUntil(keys, want string) string {
	c.t.Helper()
	c.tmux("send-keys", "-l", "--", keys)
	screen := func() string { return c.tmux("capture-pane", "-p") }
	waitUntil(c.t, func() string { return want + " on\n" + screen() }, func() bool { return strings.Contains(screen(), want) })
	return c.tmux("capture-pane", "-p", "-e")
}

func TestInitPromptsAndHidesTheToken(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newShell(t)
	is.NoErr(os.RemoveAll(s.Host.ConfigDir()))
	c := s.console("bash --norc")
	c.typeUntil("mosaic init\r", "instance [home]:")
	c.typeUntil("\r", "Its URL:")
	c.typeUntil(s.Forge.URL+"\r", "access token")
	c.typeUntil(s.Token.Reveal()+"\r", "Your name")
	c.typeUntil("Ada\r", "time zone")
	c.typeUntil("\r", "your agents")
	c.typeUntil("\r", "should write")
	is.True(!strings.Contains(c.typeUntil("\r", "signed in as alice"), s.Token.Reveal()))
	user, _, _ := s.text("config", "show", "user")
	is.True(strings.Contains(user, "- Name: Ada\n"))
	expect(t, s.onRepo("git", "issue", "list"), envelope.Succeeded)
}

func TestATableOnATerminal(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newShell(t)
	s.Forge.AddIssue(gittest.Issue{Title: "\x1b[31mred " + strings.Repeat("界 long ", 20)})
	c, list := s.console("bash --norc"), "mosaic git issue list --repo "+s.Repo.FullName
	coloured := c.typeUntil("clear; "+list+"; echo end$?\r", "end0")
	is.True(strings.Contains(coloured, "\x1b[32mopen") && strings.Contains(coloured, `\u001b[31mred`) && !strings.Contains(coloured, "\x1b[31m"))
	plain := c.typeUntil("clear; NO_COLOR=1 "+list+"; echo done$?\r", "done0")
	lines := strings.Split(plain, "\n")
	is.True(!strings.Contains(plain, "\x1b") && strings.Contains(lines[1], "…") && lines[2] == "done0") // the row did not wrap
	c.typeUntil("clear; mosaic version --format json\r", `  "status": "succeeded",`)
}

func TestCompletionInEachShell(t *testing.T) {
	t.Parallel()
	for program, load := range map[string]string{
		"bash --norc": "source <(mosaic completion bash)",
		"zsh -f":      "autoload -U compinit; compinit -u; source <(mosaic completion zsh)",
		"fish -N":     "mosaic completion fish | source",
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			s := newShell(t)
			s.WriteFile("remark.md", "")
			c := s.console(program)
			c.typeUntil(load+"; printf 'load%s\\n' ed\r", "loaded")
			c.typeUntil("mosaic gi\t", "mosaic git")
			c.typeUntil("iss\t", "git issue")
			c.typeUntil("comm\t", "issue comment")
			c.typeUntil("--for\t", "--format")
			c.typeUntil("js\t", "--format json")
			c.typeUntil("--input rem\t", "remark.md")
		})
	}
}
