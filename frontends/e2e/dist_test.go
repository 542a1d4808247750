//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
)

// mainJob comments on an issue as a seat, through the mosaicd at $STATE, with the programs on PATH.
const mainJob = `
mosaic connect "$STATE"
echo "$TOKEN" | mosaic admin forge add home --url "$FORGE" --input -
mosaic policy show --packaged | mosaic policy apply --input -
mosaic identity seat create dev --lane implementer
mosaic connect "$STATE" --seat dev --force
echo "$BODY" | mosaic git issue comment "$ISSUE" --instance home --repo "$REPO" --input -
`

// shipped is a folder outside the checkout. In it, origin is a git repository of the working tree.
type shipped struct {
	t     *testing.T
	dir   string
	forge *giteatest.Repo
	issue int
}

func (s shipped) run(script string, env ...string) string {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), "bash", "-euxo", "pipefail", "-c", script)
	var log strings.Builder
	cmd.Dir, cmd.Stderr = s.dir, &log
	cmd.Env = append(append(os.Environ(), "MAKEFLAGS=", "GOFLAGS=", "PLATFORMS=linux/"+runtime.GOARCH, "JOB="+mainJob, "ISSUE="+strconv.Itoa(s.issue),
		"FORGE="+realGitea(s.t).URL, "TOKEN="+realGitea(s.t).Tokens[giteatest.Alice].Reveal(), "REPO="+s.forge.FullName()), env...)
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%v\n%s\n%s", err, out, &log)
	}
	return string(out)
}

func TestWhatIsShipped(t *testing.T) {
	t.Parallel()
	s := shipped{t: t, dir: t.TempDir(), forge: realGitea(t).NewRepo(t)}
	s.issue = s.forge.AddIssue(gittest.Issue{Title: "Does it install?"})
	here, _ := os.Getwd()
	s.run(`git init -q -b main origin
		(cd "$HERE/../.." && git ls-files -zco --exclude-standard | tar --null --ignore-failed-read -T - -cf -) | tar -C origin -xf -
		export GIT_AUTHOR_DATE=2027-01-01T00:00:00Z GIT_COMMITTER_DATE=2027-01-01T00:00:00Z
		git -C origin add -A; git -C origin -c user.name=test -c user.email=test@example.test commit -qm Release
		git clone -q "file://$PWD/origin" clone; make -C clone dist`, "HERE="+here)

	for name, test := range map[string]func(shipped){
		"two builds are the same": shipped.reproduce, "the package": shipped.debian, "a clone": shipped.fromSource, "the library": shipped.library,
	} {
		t.Run(name, func(t *testing.T) { s := s; s.t = t; test(s) })
	}
}

func (s shipped) reproduce() {
	s.run(`umask 077; git clone -q "file://$PWD/origin" elsewhere; TZ=Asia/Tokyo make -C elsewhere dist
		cd elsewhere/.build/dist; sha256sum --check ../../../clone/.build/dist/SHA256SUMS
		tar -xf mosaic_*.tar.gz --strip-components 1; bin/mosaic-chat --help; test -s share/man/man8/mosaicd.8`)
}

// debian installs the package where only this test sees it, and starts the unit's command as the unit's user.
func (s shipped) debian() {
	needRoot(s.t)
	out := s.run(`mkdir layers; unshare --mount --pid --fork --mount-proc bash -euxo pipefail -c "$INSIDE"`, "BODY=from the package", `INSIDE=
		mount -t tmpfs none /run; mount -t tmpfs none layers
		for dir in usr etc var; do
			mkdir layers/$dir{,.work}; mount -t overlay none -o lowerdir=/$dir,upperdir=layers/$dir,workdir=layers/$dir.work /$dir
		done
		export PATH=/usr/sbin:/usr/bin HOME=$PWD/layers/home STATE=/var/lib/mosaicd; mkdir $HOME
		install() { dpkg --path-include '/usr/share/*' --install clone/.build/dist/*.deb; }
		install; key=$(sha256sum /etc/mosaic/mosaicd.key); test "$(stat -c %a /etc/mosaic/mosaicd.key)" = 600
		unit=/lib/systemd/system/mosaicd.service
		mkdir -m 711 $STATE /run/keys; cp /etc/mosaic/mosaicd.key /run/keys; chown -R mosaicd: $STATE /run/keys
		CREDENTIALS_DIRECTORY=/run/keys HOME=$STATE setpriv --no-new-privs --reuid $(sed -n s/^User=//p $unit) --regid mosaicd --clear-groups \
			$(sed -n s/^ExecStart=//p $unit) --listen off &
		eval "$JOB"; mosaic connect $STATE --force; mosaic seat check dev
		zcat /usr/share/man/man1/mosaic-git.1.gz; cat /usr/share/zsh/vendor-completions/_mosaic
		install; dpkg --purge mosaic
		test ! -e /usr/bin/mosaic -a -e $STATE/mosaicd.db -a ! -e $STATE/mosaicd.key -a "$key" = "$(sha256sum /etc/mosaic/mosaicd.key)"`)
	is := is.New(s.t)
	is.True(strings.Contains(out, ".TH mosaic-git 1") && strings.Contains(out, "git pr merge") && strings.Contains(out, "#compdef mosaic"))
	is.True(strings.Contains(strings.Join(s.forge.Comments(s.issue), ""), "from the package"))
}

func (s shipped) fromSource() {
	s.run(`make -C clone install PREFIX="$PWD/prefix"
		export PATH=$PWD/prefix/bin:/usr/bin HOME=$(mktemp -d); STATE=$HOME/state
		mosaicd serve --state "$STATE" --listen off & trap 'kill $!; wait; rm -r "$HOME"' EXIT
		eval "$JOB"`, "BODY=from a clone")
	is.New(s.t).True(strings.Contains(strings.Join(s.forge.Comments(s.issue), ""), "from a clone"))
}
