package giteatest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/transport/loopback"
)

const settings = `RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]s
DOMAIN = 127.0.0.1
ROOT_URL = http://127.0.0.1:%[2]s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = %[1]s/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[api]
MAX_RESPONSE_ITEMS = %[3]d
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`

// install is a Gitea's folder.
type install string

// Start runs the gitea on PATH in dir, which must be empty. The caller must Stop it.
func Start(ctx context.Context, dir string, pageCap int) (*Server, error) {
	gitea := install(dir)
	address, err := loopback.Reserve(ctx)
	_, port, _ := strings.Cut(address, ":")
	if err == nil {
		err = os.WriteFile(gitea.config(), fmt.Appendf(nil, settings, dir, port, pageCap), 0o600)
	}
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + address, Real: true}
	if s.Tokens, err = gitea.prepare(ctx); err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "web.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	web := gitea.command(context.WithoutCancel(ctx), "web")
	web.Stdout, web.Stderr = log, log
	if err := web.Start(); err != nil {
		return nil, err
	}
	s.Stop = func() { _, _ = web.Process.Kill(), web.Wait() }
	if err := s.await(ctx); err != nil {
		s.Stop()
		said, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("%w; it ended with %v, and printed: %.4000s", err, web.ProcessState, said)
	}
	return s, nil
}

func (dir install) config() string { return filepath.Join(string(dir), "app.ini") }

func (dir install) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "gitea", append([]string{"--work-path", string(dir), "--config", dir.config()}, args...)...)
	cmd.Env = append(os.Environ(), "HOME="+string(dir))
	return cmd
}

// tokenLine finds a token among Gitea's log lines, which may come before or after it.
var tokenLine = regexp.MustCompile(`(?m)^[0-9a-f]{40}$`)

// prepare makes the database and the accounts, and returns their tokens.
func (dir install) prepare(ctx context.Context) (map[string]redact.Secret, error) {
	var failure error
	run := func(args ...string) redact.Secret {
		if failure != nil {
			return ""
		}
		out, err := dir.command(ctx, args...).CombinedOutput()
		if err != nil {
			failure = fmt.Errorf("gitea %s: %w: %s", args[0], err, out)
		}
		return redact.Secret(tokenLine.Find(out))
	}
	run("migrate")
	tokens := map[string]redact.Secret{}
	for _, login := range []string{Admin, Alice, Bob} {
		run("admin", "user", "create", "--username", login, "--email", login+"@example.test", "--random-password",
			"--must-change-password=false", fmt.Sprint("--admin=", login == Admin))
		tokens[login] = run("admin", "user", "generate-access-token", "--username", login, "--token-name", "all", "--scopes", "all", "--raw")
	}
	tokens[AliceIssuesOnly] = run("admin", "user", "generate-access-token", "--username", Alice, "--token-name", "issues", "--scopes", "write:issue", "--raw")
	return tokens, failure
}

// await waits for the server to answer, and makes the organisation.
func (s *Server) await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var last error
	for {
		err := s.request(ctx, Admin, http.MethodGet, "/version", nil, nil)
		if err == nil {
			break
		}
		if ctx.Err() != nil {
			return errors.Join(errors.New("gitea did not start to answer within a minute"), last)
		}
		last = err
		time.Sleep(50 * time.Millisecond)
	}
	return s.request(ctx, Admin, http.MethodPost, "/orgs", map[string]string{"username": Org}, nil)
}
