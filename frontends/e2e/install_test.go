//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/git/gittest"
)

const (
	modulePath   = "github.com/mosaicstack/mosaic"
	checkoutRoot = "../.."
)

// output runs a program in dir, and returns what it printed. It must succeed.
func output(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s%s", program, args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// library installs mosaic with the go command, and runs the examples as another module. Both fetch it from origin.
func (s shipped) library() {
	t := s.t
	is, user, bin, origin := is.New(t), newShell(t), t.TempDir(), filepath.Join(s.dir, "origin")
	commit := output(t, origin, nil, "git", "rev-parse", "HEAD")
	cache, upstream, _ := strings.Cut(output(t, "", nil, "go", "env", "GOMODCACHE", "GOPROXY"), "\n")
	env := append(os.Environ(), "GOBIN="+bin, "GOMODCACHE="+t.TempDir(), "GOPROXY=file://"+cache+"/cache/download,"+upstream, "GOPRIVATE="+modulePath,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+origin+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+modulePath,
		"GOSUMDB=off", "GOFLAGS=-modcacherw -trimpath -buildvcs=false -mod=mod -tags=validator_novalidatefn", "CGO_ENABLED=0")
	user.Forge.AddIssue(gittest.Issue{Title: "Counted", Labels: []int64{user.Forge.AddLabel("bug")}})
	run := func(program string, args ...string) string {
		return output(t, user.Dir, user.Host.Environ, filepath.Join(bin, program), args...)
	}

	output(t, user.Dir, env, "go", "install", modulePath+"/frontends/cmd/mosaic@"+commit)
	is.True(strings.Contains(run("mosaic", "version"), commit[:12]))
	is.True(strings.Contains(run("mosaic", "git", "issue", "list", "--repo", user.Repo.FullName), "Counted"))

	output(t, user.Dir, nil, "sh", "-ec", `cp -R "$0/embed" "$0/extend" "$0/fake" .; sed -i "s|$1/examples|example.test/other|" */*.go`, filepath.Join(origin, "examples"), modulePath)
	output(t, user.Dir, env, "go", "mod", "init", "example.test/other")
	output(t, user.Dir, env, "go", "get", modulePath+"@"+commit)
	output(t, user.Dir, env, "go", "install", "./embed", "./extend")
	is.Equal(run("extend", "triage", "issue", "count", "--repo", user.Repo.FullName, "--label", "bug"), "open  1")
	is.Equal(run("embed", user.Repo.FullName), run("embed", user.Repo.FullName))
	is.Equal(len(user.Forge.Comments(1)), 1)
	is.True(strings.HasPrefix(output(t, user.Dir, env, "go", "test", "-vet=off", "./fake"), "ok"))
}
