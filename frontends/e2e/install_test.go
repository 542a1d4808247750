//go:build e2e

package e2e

import (
	"archive/zip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/git/gittest"
)

const (
	modulePath    = "github.com/mosaicstack/mosaic"
	moduleVersion = "v0.0.1"
	checkoutRoot  = "../.."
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

// publish serves the checkout as a module from a folder, and returns an environment in
// which the go command finds it there.
func publish(t *testing.T) []string {
	is, proxy := is.New(t), t.TempDir()
	versions := filepath.Join(proxy, modulePath, "@v")
	is.NoErr(os.MkdirAll(versions, 0o777))
	file, err := os.Create(filepath.Join(versions, moduleVersion+".zip"))
	is.NoErr(err)
	archive := zip.NewWriter(file)
	for name := range strings.SplitSeq(output(t, checkoutRoot, nil, "git", "ls-files", "--cached", "--others", "--exclude-standard"), "\n") {
		if content, err := os.ReadFile(filepath.Join(checkoutRoot, name)); err == nil {
			w, _ := archive.Create(modulePath + "@" + moduleVersion + "/" + name)
			_, err = w.Write(content)
			is.NoErr(err)
		}
	}
	is.NoErr(archive.Close())
	is.NoErr(file.Close())
	goMod, _ := os.ReadFile(filepath.Join(checkoutRoot, "go.mod"))
	for name, content := range map[string]string{"list": moduleVersion, moduleVersion + ".mod": string(goMod), moduleVersion + ".info": `{"Version": "` + moduleVersion + `"}`} {
		is.NoErr(os.WriteFile(filepath.Join(versions, name), []byte(content), 0o666))
	}
	cache, upstream, _ := strings.Cut(output(t, "", nil, "go", "env", "GOMODCACHE", "GOPROXY"), "\n")
	return append(os.Environ(), "GOPROXY=file://"+proxy+",file://"+cache+"/cache/download,"+upstream,
		"GOMODCACHE="+t.TempDir(), "GOSUMDB=off", "GOFLAGS=-modcacherw -trimpath -buildvcs=false -mod=mod", "CGO_ENABLED=0")
}

func TestUseFromOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	is, s, bin := is.New(t), newShell(t), t.TempDir()
	env := append(publish(t), "GOBIN="+bin)
	s.Forge.AddIssue(gittest.Issue{Title: "Counted", Labels: []int64{s.Forge.AddLabel("bug")}})
	run := func(program string, args ...string) string {
		return output(t, s.Dir, s.Host.Environ, filepath.Join(bin, program), args...)
	}

	output(t, s.Dir, env, "go", "install", modulePath+"/frontends/cmd/mosaic@"+moduleVersion)
	is.True(strings.Contains(run("mosaic", "version"), moduleVersion))
	is.True(strings.Contains(run("mosaic", "git", "issue", "list", "--repo", s.Repo.FullName), "Counted"))

	for _, example := range []string{"embed", "extend"} {
		is.NoErr(os.CopyFS(filepath.Join(s.Dir, example), os.DirFS(filepath.Join(checkoutRoot, "examples", example))))
	}
	output(t, s.Dir, env, "go", "mod", "init", "example.test/other")
	output(t, s.Dir, env, "go", "get", modulePath+"@"+moduleVersion)
	output(t, s.Dir, env, "go", "install", "./...")
	is.Equal(run("extend", "triage", "issue", "count", "--repo", s.Repo.FullName, "--label", "bug"), "open  1")
	is.Equal(run("embed", s.Repo.FullName), run("embed", s.Repo.FullName))
	is.Equal(len(s.Forge.Comments(1)), 1)
}
