package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/seat"
)

func TestGitTakesEachSpellingOfAForgeToTheRelay(t *testing.T) {
	is, dir := is.New(t), t.TempDir()
	config := filepath.Join(dir, "gitconfig")
	git := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "GIT_CONFIG_SYSTEM=" + config}
		out, err := cmd.Output()
		is.NoErr(err)
		return strings.TrimSpace(string(out))
	}
	git("init", "--quiet")
	boundary := seat.Boundary{Seat: "dev", Forges: map[string]string{"home": "https://git.example.test:3000/gitea"}}
	for remote, ours := range map[string]bool{
		"https://git.example.test:3000/gitea/acme/widgets.git":      true,
		"https://ada@git.example.test:3000/gitea/acme/widgets.git":  true,
		"ssh://git@git.example.test:2222/acme/widgets.git":          true,
		"ssh://git.example.test:2222/acme/widgets.git":              true,
		"gitea@Git.Example.Test:acme/widgets.git":                   true,
		"https://ada@git.example.test/acme/widgets.git":             false,
		"ssh://git@git.example.test.other.test:22/acme/widgets.git": false,
	} {
		git("config", "remote.origin.url", remote)
		is.NoErr(os.WriteFile(config, []byte(gitConfig(boundary, remotesOf(dir))), 0o600))
		want := remote
		if ours {
			want = relayed("home") + "/acme/widgets.git"
		}
		is.Equal(git("remote", "get-url", "origin"), want)
	}
}

func TestRemotesAreReadAsGitReadsThem(t *testing.T) {
	is, dir := is.New(t), t.TempDir()
	other := filepath.Join(dir, "other")
	is.NoErr(os.Mkdir(filepath.Join(dir, ".git"), 0o700))
	is.NoErr(os.WriteFile(other, []byte("[remote \"o\"]\nurl = elsewhere\n"), 0o600))
	for config, want := range map[string][]string{
		"[remote \"o\"]\n\turl = a # moved in May\n\tpushURL = \"b;c\"\n":   {"a", "b;c"},
		"\uFEFF[remote \"o\"] URL=a\r\n[submodule \"s\"]\r\nurl = b\\\r\nc": {"a", "bc"},
		"[remote \"o\"]\n\t; url = a\n\turl\n\tcurl = b\n":                  nil,
		"[include]\n\tpath = " + other + "\n[remote \"o\"]\n\turl = a\n":    {"a"},
		"[url": nil,
	} {
		is.NoErr(os.WriteFile(filepath.Join(dir, ".git", "config"), []byte(config), 0o600))
		is.Equal(remotesOf(dir), want)
	}
}
