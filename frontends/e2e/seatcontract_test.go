//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/adapter/gitremote"
	"github.com/mosaicstack/mosaic/adapter/sandbox"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/capability/seat/seattest"
	"github.com/mosaicstack/mosaic/capability/transfer/transfertest"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

func TestSeatRemoteContract(t *testing.T) {
	t.Parallel()
	server := realGitea(t)
	repo := server.NewRepo(t)
	remote := gitremote.New(httpx.New(httpx.Options{}), server.URL, server.Tokens[giteatest.Alice])
	transfertest.Run(t, remote, repo.FullName(), repo.Commit("main", "a.txt", "a\n"))
}

func TestSeatKeeperContract(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	program, err := exec.LookPath("mosaic")
	is.NoErr(err)
	home, err := os.MkdirTemp("/tmp", "mosaic-seat-") //nolint:usetesting // tmux needs a short path
	is.NoErr(err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	is.NoErr(os.MkdirAll(home+"/state/seats/dev", 0o700))
	host := registry.HostFrom([]string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "XDG_RUNTIME_DIR=" + home, "TMUX_TMPDIR=" + home})
	keeper := &sandbox.Keeper{Sandbox: sandbox.Sandbox{Program: program, Host: host}, Dir: home + "/state/sandboxes"}
	seattest.Run(t, keeper, seat.Boundary{Seat: "dev", Socket: home + "/state/seats/dev/broker.sock"})
}
