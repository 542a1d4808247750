//go:build e2e

package e2e

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/store/storetest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/agentlog"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/memory"
)

func realPostgres(t *testing.T) *storetest.Postgres {
	t.Helper()
	server, err := storetest.Start(context.WithoutCancel(t.Context()))
	if err != nil {
		t.Fatalf("cannot start PostgreSQL; run these tests with `make e2e`: %v", err)
	}
	t.Cleanup(server.Stop)
	return server
}

// The store's own tests, those of missions and of the gateway, and one call of every capability.
func TestPostgresPassesTheStoresSuite(t *testing.T) {
	t.Parallel()
	env := append(os.Environ(), storetest.Variable+"="+realPostgres(t).URL)
	output(t, "../..", env, "go", "test", "-count=1", "./adapter/store", "./capability/coord")
	output(t, "../..", env, "go", "test", "-count=1", "./frontends/daemon", "-run", "Route|Tables|Policy|Insights|Reply|Agent|LastAdmin|Link|Demotion|Token")
	output(t, "../..", env, "go", "test", "-count=1", "./frontends/internal/cases", "-run", `Test/^(admin|agent|approval|audit|auth|brain|chat|comms|coord|identity|log|mcp|memory|policy|secret)\./allowed`)
}

func TestPostgresTakesOverFromSQLite(t *testing.T) {
	t.Parallel()
	is, d, url := is.New(t), deploy(t, nil), realPostgres(t).URL
	state := string(d.State)
	refused := func(why string, args ...string) {
		t.Helper()
		if out, err := exec.CommandContext(t.Context(), "mosaicd", args...).CombinedOutput(); err == nil || !strings.Contains(string(out), why) {
			t.Fatalf("mosaicd %v: want %q, got: %s", args, why, out)
		}
	}
	d.addModels()
	d.makeAdmin()
	posted := d.dev.post("before the move", "--idempotency-key", "k")
	talk := dataOf[chat.Reply](t, d.operator.piping("hello").call("conversation", "send", "--input", "-"))
	d.operator.piping("the database is backed up nightly").call("memory", "insight", "create", "--input", "-")
	d.operator.piping(`[{"content": "disk full"}]`).call("log", "entry", "add", "--session", "s", "--input", "-")
	d.operator.call("brain", "task", "create", "--title", "Carry over")
	search := func() memory.Found {
		return dataOf[memory.Found](t, d.operator.piping("database backups").call("memory", "insight", "search", "--input", "-"))
	}
	found := search()

	refused("another mosaicd", "move", "--state", state, "--database", url)
	is.NoErr(d.Stop())
	refused("mosaicd migrate --run", "serve", "--state", t.TempDir(), "--listen", "off", "--database", url)
	refused("mosaicd migrate --run", "migrate", "--verify", "--database", url)
	refused("must be a URL", "migrate", "--run", "--database", "mysql://user@host/db")
	refused("PGPASSWORD", "migrate", "--run", "--database", strings.Replace(url, "@", ":secret@", 1))
	for _, flag := range []string{"--run", "--run", "--verify"} {
		output(t, "", nil, "mosaicd", "migrate", flag, "--database", url)
	}
	refused("mosaicd move", "serve", "--state", state, "--listen", "off", "--database", url)
	is.True(strings.Contains(output(t, "", nil, "mosaicd", "move", "--state", state, "--database", url), "verifies"))
	refused("was moved", "serve", "--state", state, "--listen", "off")
	refused("no key", "serve", "--state", t.TempDir(), "--listen", "off", "--database", url)

	is.NoErr(d.Start(t.Context(), "--database", url))
	is.Equal(dataOf[git.Posted](t, d.dev.post("before the move", "--idempotency-key", "k")), dataOf[git.Posted](t, posted))
	is.True(found.Method == memory.ByMeaning && len(found.Items) == 1)
	is.Equal(search(), found)
	is.Equal(len(dataOf[capability.List[agentlog.Entry]](t, d.operator.call("log", "entry", "search", "full")).Items), 1)
	is.Equal(len(dataOf[capability.List[chat.Message]](t, d.operator.call("conversation", "messages", talk.ConversationID)).Items), 2)
	is.True(strings.Contains(string(d.operator.call("brain", "task", "list").Data), "Carry over"))
	expect(t, d.operator.piping(rootPassword).call("auth", "session", "create", "root@example.test", "--input", "-"), envelope.Succeeded)
	expect(t, d.operator.call("audit", "trail", "verify", "--receipt", posted.Audit.EventID), envelope.Succeeded)

	is.NoErr(storetest.Database(url).Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`))
	refused("newer mosaicd", "serve", "--state", t.TempDir(), "--listen", "off", "--database", url)
}
