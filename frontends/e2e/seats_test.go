//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
)

// station is the machine of an operator who is not root: a home, both binaries, a running
// mosaicd, and the seat dev-1. A script finds $REPO, its usual $URL, and the folder work.
type station struct {
	t      *testing.T
	dir    string
	env    []string
	user   *syscall.Credential
	token  string
	repo   *giteatest.Repo
	daemon *exec.Cmd
	flags  []string
}

const stationPolicy = `{"schemaVersion": 1, "grants": [
	{"lanes": ["implementer"], "capabilities": ["git.repo.fetch", "git.pr.create", "git.pr.view"], "scope": {"repo": ["acme/*"]}},
	{"lanes": ["implementer"], "capabilities": ["git.repo.push"], "scope": {"ref": ["refs/heads/{seat}/*"]}},
	{"lanes": ["implementer"], "capabilities": ["git.pr.merge-unchecked"], "approval": true},
	{"lanes": ["implementer"], "capabilities": ["comms.*"]},
	{"lanes": ["implementer"], "capabilities": ["egress.connect"], "scope": {"host": ["127.0.0.1"]}, "permits": ["private-address"]},
	{"lanes": ["implementer"], "capabilities": ["egress.model"], "permits": ["private-address"]}]}`

// newBareStation returns a station whose home holds nothing but the binaries.
func newBareStation(t *testing.T) *station {
	t.Helper()
	is := is.New(t)
	server := realGitea(t)
	dir, err := os.MkdirTemp("/tmp", "mosaic-seat-") //nolint:usetesting // another user must reach it, and tmux needs a short path
	is.NoErr(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &station{t: t, dir: dir, token: server.Tokens[giteatest.Alice].Reveal(), repo: server.NewRepo(t)}
	s.env = []string{
		"HOME=" + dir, "PATH=" + dir + "/bin:/usr/bin:/bin", "TERM=xterm", "XDG_RUNTIME_DIR=" + dir + "/run",
		"REPO=" + s.repo.FullName(), "URL=" + server.URL + "/" + s.repo.FullName() + ".git",
	}
	program, err := exec.LookPath("mosaic")
	is.NoErr(err)
	is.NoErr(exec.CommandContext(t.Context(), "install", "-D", "-t", dir+"/bin", program, program+"d").Run())
	if os.Geteuid() == 0 {
		account, err := user.Lookup("mosaic-test")
		is.NoErr(err) // .ci/tools e2e makes this user
		uid, _ := strconv.Atoi(account.Uid)
		gid, _ := strconv.Atoi(account.Gid)
		s.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		is.NoErr(os.Chown(dir, uid, gid))
	}
	return s
}

func newStation(t *testing.T, daemonFlags ...string) *station {
	t.Helper()
	s := newBareStation(t)
	server := s.repo.Server
	s.flags, s.env = daemonFlags, append(s.env, "MOSAIC_GITEA_HOME_TOKEN="+s.token)
	s.must(`test "$(id -u)" != 0; umask 077; mkdir -p work run .config/mosaic/credentials; cd .config/mosaic
		echo '{"instances": {"gitea": {"home": {"url": "` + server.URL + `"}}}}' > config.json
		echo '{"schemaVersion": 1, "mode": "broker", "broker": {"socket": "~/state/operator/broker.sock"}}' > topology.json
		echo "MOSAIC_GITEA_HOME_TOKEN=$MOSAIC_GITEA_HOME_TOKEN" > credentials/gitea-home.env`)
	s.startDaemon()
	t.Cleanup(func() { s.try("mosaic seat stop dev-1 --grace 1ms"); s.stopDaemon() })
	s.must(`mosaic identity seat create dev-1 --lane implementer; echo '` + stationPolicy + `' | mosaic policy apply --input -
		echo "$MOSAIC_GITEA_HOME_TOKEN" | mosaic secret provider set gitea-home --url ` + server.URL + ` --input -`)
	return s
}

func (s *station) command(script string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithCancel(context.WithoutCancel(s.t.Context())) // cleanups run commands too
	time.AfterFunc(5*time.Minute, cancel)                                   // it ends a hang, but a daemon or a worker must last its whole test
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr, cmd.WaitDelay = s.dir, s.env, &syscall.SysProcAttr{Credential: s.user}, time.Second
	return cmd
}

func (s *station) startDaemon() {
	s.daemon = s.command(`exec mosaicd serve --state state --listen off "$@"`, s.flags...)
	is.New(s.t).NoErr(s.daemon.Start())
	s.await("mosaic identity whoami")
}

func (s *station) stopDaemon() { _, _ = s.daemon.Process.Signal(syscall.SIGTERM), s.daemon.Wait() }

// try runs a script on the host, and returns all that it printed and its exit code.
func (s *station) try(script string, args ...string) (string, int) {
	s.t.Helper()
	cmd := s.command(script, args...)
	out, _ := cmd.CombinedOutput()
	if strings.Contains(string(out), s.token) {
		s.t.Fatalf("the output of %s holds the token", script)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// exits is try for a script that must end with code, and print each of the words.
func (s *station) exits(code int, words []string, script string, args ...string) string {
	s.t.Helper()
	out, got := s.try(script, args...)
	for _, word := range append(words, "") {
		if got != code || !strings.Contains(out, word) {
			s.t.Fatalf("%s %q: want exit %d with %q, got %d:\n%s", script, args, code, word, got, out)
		}
	}
	return strings.TrimSpace(out)
}

func (s *station) must(script string, words ...string) string {
	s.t.Helper()
	return s.exits(0, words, script)
}

const enterSeat = `exec mosaic seat run dev-1 --workspace work --env "URL=$URL" --env "REPO=$REPO" -- sh -ec "$1"`

func (s *station) inSeat(code int, script string, words ...string) string {
	s.t.Helper()
	return s.exits(code, words, enterSeat, script)
}

// await repeats a script until it succeeds.
func (s *station) await(script string) {
	s.t.Helper()
	for end := time.Now().Add(30 * time.Second); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		if _, code := s.try(script); code == 0 {
			return
		}
	}
	s.must(script)
}

func TestSeatGoesFromCloneToApprovedMerge(t *testing.T) {
	is, s := is.New(t), newStation(t)
	s.inSeat(0, `git clone "$URL" .; git config remote.origin.url; git checkout -b dev-1/fix
		head -c 3000000 /dev/urandom > fix; git add fix; git commit -m Fix; git push origin dev-1/fix`, s.repo.Server.URL, "[new branch]")
	head := s.inSeat(0, "git rev-parse HEAD")
	s.inSeat(1, "git push origin HEAD:main", "[remote rejected]", "outside the scope", "(ref: refs/heads/dev-1/*)", "policy.denied")
	s.inSeat(0, `git fetch; mosaic git repo declare; echo Fixes it. | mosaic git pr create --head dev-1/fix --base main --title Fix --input -`)
	s.must("mosaic audit event list --capability git.repo.push --format json", `"new":"`+head, `"old":"0000`, "refs/heads/main")

	merge := "mosaic git pr merge-unchecked 1 --idempotency-key merge-1 --head " + head
	s.inSeat(2, merge, "input.invalid", "--base")
	merge += " --base main"
	s.inSeat(3, merge, "approval.required")
	id := s.must(`mosaic approval request list --format ndjson | cut -d'"' -f4`)
	s.must("mosaic approval request view "+id, head, "seat:dev-1", "number=1", "base=main")
	s.inSeat(3, "mosaic approval request approve "+id, "operators only")
	waiting := s.command(enterSeat, merge+" --wait")
	is.NoErr(waiting.Start())
	s.await("mosaic audit event list --capability approval.request.wait --format json | grep -q dev-1")
	var pull struct {
		Merged bool `json:"merged"`
	}
	s.repo.Call(giteatest.Alice, http.MethodGet, "~/pulls/1", nil, &pull)
	is.True(!pull.Merged)
	s.must("mosaic approval request approve " + id)
	is.NoErr(waiting.Wait())
	s.repo.Call(giteatest.Alice, http.MethodGet, "~/pulls/1", nil, &pull)
	is.True(pull.Merged)
	s.inSeat(0, merge, "operation.replayed")

	// try fails the test if the token is in this dump. The same dump on the host is its control.
	const dump = `env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; git config --list
		find / \( -path /usr -o -path /proc -o -path /dev -o -path /opt/mosaic \) -prune -o -type f -print0 | xargs -0 cat`
	s.inSeat(0, dump, "MOSAIC_SEAT=dev-1", `"mode": "broker"`, "__seat-init")
	s.must(`cat /proc/self/environ | grep -qa "$MOSAIC_GITEA_HOME_TOKEN"; grep -rq "$MOSAIC_GITEA_HOME_TOKEN" .config`)
}

func TestSeatBoundary(t *testing.T) {
	s := newStation(t)
	out := s.must("mosaic seat check dev-1")
	is.New(t).Equal(strings.Count(out, "blocked"), 17)
	is.New(t).Equal(s.must("find . -name '.seat-check-*'"), "")
	s.inSeat(7, "exit 7")
	s.inSeat(128+9, "kill -KILL $$")
	s.inSeat(0, "id -un; ls /run/mosaic; grep CapEff /proc/self/status; mosaic identity whoami", "dev-1", "0000000000000000", "implementer")
	s.must(`echo in | mosaic seat run dev-1 -- cat`, "in")
	s.exits(1, nil, `exec 7<.config/mosaic/config.json; mosaic seat run dev-1 -- grep -s gitea /proc/self/fd/7 /proc/1/fd/7 || exit 1`)
	s.exits(127, []string{"no program"}, "mosaic seat run dev-1 -- no-such-program")
	for _, dir := range []string{".", "state/seats", ".config", "bin", "/"} {
		s.exits(2, []string{"seat.exposes"}, "mosaic seat run dev-1 --workspace "+dir+" -- true")
	}
	s.exits(6, []string{"seat.no_isolation"}, "PATH=$HOME/bin mosaic seat run dev-1 --workspace work -- /bin/touch ran")
	s.must("test ! -e work/ran")

	trapped := s.command(enterSeat, `trap 'exit 42' TERM; touch trapped; sleep 60 & wait`)
	is.New(t).NoErr(trapped.Start())
	s.await("test -e work/trapped")
	_, _ = trapped.Process.Signal(syscall.SIGTERM), trapped.Wait()
	is.New(t).Equal(trapped.ProcessState.ExitCode(), 42)
}

func TestSeatIsInteractive(t *testing.T) {
	is, s := is.New(t), newStation(t)
	cmd := s.command("exec mosaic seat run dev-1 --workspace work -- bash --norc")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 31, Cols: 97})
	is.NoErr(err)
	defer terminal.Close()
	go func() { _, _ = io.Copy(io.Discard, terminal) }()
	fmt.Fprint(terminal, "stty size </dev/tty >size; sh -c 'touch asleep; exec sleep 60'\r")
	s.await("test -e work/asleep; grep -q '31 97' work/size")
	is.NoErr(pty.Setsize(terminal, &pty.Winsize{Rows: 40, Cols: 120}))
	fmt.Fprint(terminal, "\x03")
	fmt.Fprint(terminal, "code=$?; until stty size | grep -q 120; do sleep 0.1; done; exit $code\r")
	_ = cmd.Wait()
	is.Equal(cmd.ProcessState.ExitCode(), 130) // Ctrl-C ended the job, and not the seat
}

func TestSeatOutlivesTheDaemon(t *testing.T) {
	is, s := is.New(t), newStation(t)
	start := `mosaic seat start dev-1 --workspace "$PWD/work" -- sh -c 'trap "echo ending; exit" TERM; echo begun; while read -r line; do git ls-remote "$line"; done' `
	s.must(start, "running")
	s.exits(4, []string{"seat.running"}, start)
	s.stopDaemon()
	s.startDaemon()
	s.must("mosaic seat list", "running")
	attached := s.command("exec mosaic seat attach dev-1")
	terminal, err := pty.Start(attached)
	is.NoErr(err)
	defer terminal.Close()
	go func() { _, _ = io.Copy(io.Discard, terminal) }()
	s.await("tmux -S $(mosaic seat list | grep -o '/.*') list-clients | grep -q dev-1")
	fmt.Fprintf(terminal, "%s/%s\r", s.repo.Server.URL, s.repo.FullName())
	s.await("mosaic seat logs dev-1 | grep -q refs/heads/main")
	s.must("mosaic seat stop dev-1; mosaic seat list; mosaic seat logs dev-1", "stopped", "begun", "ending")
	_ = attached.Wait()
	s.exits(4, []string{"seat.not_run", `no program "no-such-program"`}, "mosaic seat start dev-1 -- no-such-program")
	s.exits(4, []string{"seat.not_run", "permission denied"}, "mosaic seat start dev-1 -- /etc/hosts")
	s.must("mosaic seat start dev-1 -- sh -c 'exit 127'") // this one did run
	s.await("mosaic seat list | grep -q exited")
	s.must("mosaic seat start dev-1 -- sh -c 'exit 9'")
	s.await(`mosaic seat list --format json | grep -q '"exitCode":9'`)
}

func TestSeatReachesOutThroughTheBroker(t *testing.T) {
	s := newStation(t)
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, r.URL.Path, "keyed:", r.Header.Get("X-Api-Key") == s.token, r.Header.Get("X-Api-Key"))
	}))
	defer mock.Close()
	s.must(`echo "$MOSAIC_GITEA_HOME_TOKEN" | mosaic secret provider set model-acme --url ` + mock.URL + " --input -")
	s.inSeat(7, "curl -sS "+mock.URL) // the seat's loopback is its own
	s.inSeat(0, "curl -sS --noproxy '' "+mock.URL+"/plain; curl -sSp --noproxy '' "+mock.URL+"/tunnel", "/plain keyed: false", "/tunnel keyed: false")
	s.inSeat(0, "curl -sS --noproxy '' "+strings.Replace(mock.URL, "127.0.0.1", "localhost", 1), "policy.denied")
	s.inSeat(0, `curl -sS -d '{}' -H "x-api-key: $ACME_API_KEY" "$ACME_BASE_URL/v1/messages"`, "/v1/messages keyed: true [redacted]")
}

func TestSeatUnderPodman(t *testing.T) {
	s := newStation(t)
	s.must(`mkdir -p .config/containers; cd .config/containers
		printf '[engine]\ncgroup_manager = "cgroupfs"\nevents_logger = "file"\nruntime = "runc"\n' > containers.conf
		printf '[storage]\ndriver = "vfs"\n' > storage.conf`)
	t.Cleanup(func() {
		text, _ := os.ReadFile(filepath.Join(s.dir, "run/libpod/tmp/pause.pid"))
		if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && pid > 1 {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	})
	s.exits(9, []string{"implementer", "[new branch]", "No space left"},
		`command=$(mosaic seat spec dev-1 --workspace "$PWD/work" --size 1 --env "URL=$URL" -- sh -ec "$1"); eval "$command"`, `
		mosaic identity whoami; git clone "$URL" .; git push origin HEAD:dev-1/podman; env; cat /proc/[0-9]*/environ; touch ~/file ~/.config/file
		for file in /file /usr/file /etc/mosaic/topology.json ~/.config/mosaic/config.json; do if touch $file; then exit 1; fi; done
		if head -c 2000000 /dev/zero > /tmp/file || curl -s "$URL" || test -e `+s.dir+`; then exit 2; fi
		exit 9`)
}

func TestSeatGetsMessages(t *testing.T) {
	s := newStation(t)
	s.must("mosaic seat start dev-1 -- mosaic comms message wait --timeout 1m")
	s.must("echo The build is green. | mosaic comms message send dev-1 --input -")
	s.await("mosaic seat logs dev-1 | grep -q 'The build is green.'")
}
