//go:build e2e

package e2e

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/store/storetest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
)

func migratedPostgres(t *testing.T) *storetest.Postgres {
	server := realPostgres(t)
	output(t, "", nil, "mosaicd", "migrate", "--run", "--database", server.URL)
	return server
}

// It runs alone, since it keeps the shared Gitea busy.
func TestReplicasWriteOnceThroughKillsAndRestarts(t *testing.T) {
	is, database := is.New(t), migratedPostgres(t)
	flags := []string{"--database", database.URL}
	d := deploy(t, nil, flags...)
	second, err := launch.New(t.TempDir(), d.dev.Forge.URL)
	is.NoErr(err)
	flags = append(flags, "--key-file", d.State.KeyFile())
	is.NoErr(second.Start(t.Context(), flags...))
	t.Cleanup(func() { _ = second.Signal(syscall.SIGKILL) })
	replicas := []*launch.Daemon{d.Daemon, second}

	var clients []capability.Invoker
	for _, replica := range replicas {
		host, _ := replica.SeatHost("dev")
		clients = append(clients, launch.Client(t.Context(), host))
	}
	var turn atomic.Int64 // so a key is repeated on the other replica, as behind a balancer
	either := capability.InvokerFunc(func(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
		return clients[turn.Add(1)%2].Invoke(ctx, req, input)
	})
	random := rand.New(rand.NewPCG(2, 9))
	d.writeThrough(t, func() capability.Invoker { return either }, 40, func(n int) {
		time.Sleep(time.Duration(random.IntN(500)) * time.Millisecond)
		if victim := replicas[random.IntN(2)]; n%10 == 5 {
			is.NoErr(database.Crash(t.Context()))
		} else {
			_ = victim.Signal(syscall.SIGKILL)
			is.NoErr(victim.Start(t.Context(), flags...))
		}
	})

	// What one replica takes away is gone on the other at its very next call.
	host, _ := second.SeatHost("dev")
	there := d.dev.with(host.Environ...)
	expect(t, there.onRepo("git", "issue", "view", "1"), envelope.Succeeded)
	expect(t, d.operator.call("secret", "provider", "remove", "gitea-home"), envelope.Succeeded)
	expect(t, there.onRepo("git", "issue", "view", "1"), envelope.Unavailable, "credential.missing")
	expect(t, d.operator.call("policy", "rollback", "0"), envelope.Succeeded)
	expect(t, there.onRepo("git", "issue", "view", "1"), envelope.Denied, "policy.denied")
	expect(t, d.operator.call("identity", "seat", "disable", "dev"), envelope.Succeeded)
	expect(t, there.call("identity", "whoami"), envelope.Denied, "identity.disabled")
}
