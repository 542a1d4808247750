//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
	"github.com/mosaicstack/mosaic/transport/socket"
)

// deployment is the mosaicd binary before a real Gitea, with the seat "dev".
type deployment struct {
	*launch.Daemon
	operator shell
	dev      commenter
}

func deploy(t *testing.T, prepare func(*launch.Daemon), flags ...string) deployment {
	return deployBefore(newShell(t), prepare, flags...)
}

// deployBefore is deploy with the forge of a shell.
func deployBefore(s shell, prepare func(*launch.Daemon), flags ...string) deployment {
	t, is := s.t, is.New(s.t)
	s.Forge.AddIssue(gittest.Issue{Title: "Thread"})
	dir, err := os.MkdirTemp("", "mosaicd-") // other users must be able to enter it
	is.NoErr(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	is.NoErr(os.Chmod(dir, 0o755))
	d, err := launch.New(dir, s.Forge.URL)
	is.NoErr(err)
	if prepare != nil {
		prepare(d)
	}
	is.NoErr(d.Start(t.Context(), flags...))
	t.Cleanup(func() { _ = d.Signal(syscall.SIGKILL) })
	is.NoErr(d.Provision(t.Context(), s.Token, policy.Packaged(), "dev"))
	dev, err := d.SeatHost("dev")
	is.NoErr(err)
	return deployment{d, s.with(d.Operator.Environ...), commenter{s.with(dev.Environ...), is}}
}

func (d deployment) log() string {
	text, _ := os.ReadFile(d.LogPath)
	return string(text)
}

// printed returns the daemon's standard output.
func (d deployment) printed() string {
	text, _ := os.ReadFile(d.LogPath + ".out")
	return string(text)
}

func TestTheDaemonFromStartToRestore(t *testing.T) {
	t.Parallel()
	is, d := is.New(t), deploy(t, nil, "--log-level", "debug")
	state := string(d.State)
	second, err := exec.CommandContext(t.Context(), "mosaicd", "serve", "--state", state, "--listen", "off").CombinedOutput()
	is.True(err != nil && strings.Contains(string(second), "another mosaicd"))

	const body = "BODY-CANARY"
	first := d.dev.post(body, "--idempotency-key", "k", "--correlation-id", "job-1")
	is.True(first.IdentityTrust == envelope.RuntimeVerified && first.Audit.Recorded)
	export, _, code := d.operator.text("audit", "event", "export", "--correlation-id", "job-1")
	var events []audit.Event
	is.NoErr(json.Unmarshal([]byte("["+strings.ReplaceAll(strings.TrimSpace(export), "\n", ",")+"]"), &events))
	is.True(code == 0 && len(events) == 2 && events[0].Phase == audit.Intent && events[1].ID == first.Audit.EventID)
	checkpoint, _, _ := d.operator.text("audit", "trail", "checkpoint", "--format", "json")

	output(t, d.dev.Dir, nil, "mosaicd", "backup", "--state", state, "--output", "backup.db")
	later := d.dev.post("after the backup")
	is.NoErr(d.Stop()) // a drain ends with exit code 0
	for line := range strings.Lines(d.log()) {
		is.True(strings.HasPrefix(line, `{"time":`) && !strings.Contains(line, body) && !strings.Contains(line, d.dev.Token.Reveal()))
	}

	is.NoErr(os.Rename(state, state+".lost"))
	output(t, d.dev.Dir, nil, "mosaicd", "restore", "--state", state, "--input", "backup.db", "--key-file", daemon.State(state+".lost").KeyFile())
	is.NoErr(d.Start(t.Context()))
	is.Equal(dataOf[git.Posted](t, d.dev.post(body, "--idempotency-key", "k")), dataOf[git.Posted](t, first))
	expect(t, d.dev.onRepo("git", "issue", "view", "1"), envelope.Succeeded) // the seat, policy and secret are back
	expect(t, d.operator.piping(checkpoint).call("audit", "trail", "verify", "--checkpoint", "-"), envelope.Succeeded)
	expect(t, d.operator.call("audit", "trail", "verify", "--receipt", later.Audit.EventID), envelope.Failed, "audit.broken")
}

func TestAfterACrashTheDaemonReadsBackByItself(t *testing.T) {
	t.Parallel()
	d := deploy(t, nil)
	d.dev.Forge.FailNextWrite(fault.Hang.After())
	p := d.dev.begin("interrupted")
	<-d.dev.Forge.Struck
	_ = d.Signal(syscall.SIGKILL)
	expect(t, p.result(), envelope.Uncertain, "broker.no_reply")
	expect(t, d.dev.post("interrupted"), envelope.Unavailable, "broker.unreachable")
	d.dev.NoErr(d.Start(t.Context()))
	waitUntil(t, d.log, func() bool { return strings.Contains(d.log(), `"status":"succeeded"`) })
	expect(t, d.dev.post("interrupted"), envelope.Succeeded, "operation.replayed")
	d.dev.Equal(d.dev.copies("interrupted"), 1)
}

func TestASlowRequestHoldsUpNobody(t *testing.T) {
	t.Parallel()
	d := deploy(t, nil)
	conn, err := socket.Dialer(d.State.SeatSocket("dev"))(t.Context(), "", "")
	d.dev.NoErr(err)
	defer conn.Close()
	fmt.Fprint(conn, "POST /v1/invoke HTTP/1.1\r\nHost: x\r\nContent-Length: 100\r\n\r\n{")
	expect(t, d.dev.post("meanwhile"), envelope.Succeeded)
	reply, _ := io.ReadAll(conn)
	d.dev.True(strings.HasPrefix(string(reply), "HTTP/1.1 400") && strings.Contains(string(reply), "request.incomplete"))
}

// needRoot is for tests that mount or change user. CI runs them; elsewhere they may skip.
func needRoot(t *testing.T) {
	switch {
	case os.Geteuid() == 0:
	case os.Getenv("CI") != "":
		t.Fatal("this test needs root")
	default:
		t.Skip("this test needs root")
	}
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	var disk smallDisk
	is, d := is.New(t), deploy(t, func(d *launch.Daemon) { disk = mountSmallDisk(t, string(d.State), "4m") })

	// The disk fills while a write is under way.
	d.dev.Forge.FailNextWrite(fault.Fault{Forwarded: true, Reply: func(w http.ResponseWriter, _ *http.Request, upstream []byte) {
		disk.fill()
		_, _ = w.Write(upstream)
	}})
	expect(t, d.dev.post("under way"), envelope.Uncertain, "audit.unwritable")
	before := d.dev.Forge.Calls()
	expect(t, d.dev.post("too late"), envelope.Unavailable, "audit.unwritable")
	expect(t, d.dev.onRepo("git", "issue", "view", "1"), envelope.Unavailable, "audit.unwritable")
	is.Equal(d.dev.Forge.Calls(), before)

	disk.clear()
	expect(t, d.dev.post("under way"), envelope.Succeeded)
	is.Equal(d.dev.Forge.Comments(1), []string{"under way"})
	expect(t, d.operator.call("audit", "trail", "verify"), envelope.Succeeded)
}

func TestAFullDiskInLocalMode(t *testing.T) {
	c := newCommenter(t)
	disk := mountSmallDisk(t, c.Host.StateDir(), "1m")
	long := strings.Repeat("k", 120) // so that the ledger's lines soon need another page
	c.post("before", "--idempotency-key", "before")

	disk.fill()
	expect(t, c.post("no room"), envelope.Unavailable)
	c.Equal(c.Forge.Writes(), 1)
	expect(t, c.onRepo("git", "issue", "view", "1"), envelope.Succeeded)
	expect(t, c.post("before", "--idempotency-key", "before"), envelope.Succeeded, "operation.replayed")
	disk.clear()

	// It fills while a write is under way, whose reply is lost.
	c.Forge.LoseNextWrite(fault.Fault{Forwarded: true, Reply: func(http.ResponseWriter, *http.Request, []byte) { disk.fill(); panic(http.ErrAbortHandler) }})
	for range 12 {
		c.True(c.post("under way", "--idempotency-key", long).Status != envelope.Failed)
	}
	c.Forge.Heal()
	disk.clear()
	expect(t, c.post("under way", "--idempotency-key", long), envelope.Succeeded)
	expect(t, c.post("no room"), envelope.Succeeded)
	c.Equal(c.Forge.Comments(1), []string{"before", "under way", "no room"})

	// A file that is being replaced stays whole.
	home := mountSmallDisk(t, t.TempDir(), "64k")
	local := c.with("HOME=" + home.dir)
	expect(t, local.piping(c.Token.Reveal()).call("init", "--url", c.Forge.URL, "--instance", "first", "--input", "-"), envelope.Succeeded)
	home.fill()
	c.True(local.piping(c.Token.Reveal()).call("init", "--url", c.Forge.Server.URL, "--instance", "second", "--input", "-").Status != envelope.Succeeded)
	expect(t, local.onRepo("git", "issue", "view", "1", "--instance", "first"), envelope.Succeeded)
}

func TestOtherSystemUsers(t *testing.T) {
	t.Parallel()
	needRoot(t)
	const operator, agent, stranger = 60001, 60002, 60003
	is, d := is.New(t), deploy(t, nil, "--operator", fmt.Sprint(operator))
	expect(t, d.operator.call("identity", "seat", "create", "own", "--lane", "reader", "--user", fmt.Sprint(agent)), envelope.Succeeded)
	program := filepath.Join(filepath.Dir(d.LogPath), "mosaic") // where they may all run it
	output(t, "", nil, "sh", "-c", `cp "$(command -v mosaic)" "$0"`, program)
	dev, _ := d.SeatHost("dev")
	own, _ := d.SeatHost("own")
	for uid, want := range map[uint32]string{operator: "0 0 0", agent: "3 3 0", stranger: "3 3 3"} {
		var codes []string
		for _, environ := range [][]string{d.Operator.Environ, dev.Environ, own.Environ} {
			cmd := exec.CommandContext(t.Context(), program, "identity", "whoami")
			cmd.Env, cmd.Dir, cmd.SysProcAttr = environ, "/", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: uid}}
			_ = cmd.Run()
			codes = append(codes, fmt.Sprint(cmd.ProcessState.ExitCode()))
		}
		is.Equal(strings.Join(codes, " "), want)
	}
}

func TestMosaicdsFlags(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), shell{Harness: mosaictest.New(t), t: t}
	help, _, _ := s.outside("mosaicd", "serve", "--help")
	is.True(strings.Contains(help, `(default "127.0.0.1:14242")`))
	_, said, code := s.outside("mosaicd", "serve", "--state", os.DevNull, "--listen", "off", "--database", "")
	is.True(code == 2 && strings.Contains(said, "--database is empty")) // and is not taken for SQLite
}
