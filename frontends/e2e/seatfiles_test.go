//go:build e2e

package e2e

import (
	"testing"

	"github.com/matryer/is"
)

func TestSeatAndTheOperatorsFiles(t *testing.T) {
	is, s := is.New(t), newStation(t)
	is.Equal(s.must(`echo prompt > prompt.txt; echo old > log.txt
		mosaic seat run dev-1 -- sh -c 'cat; echo changed > /dev/stdin; echo 1 > /dev/stdout; echo 2 >&2; echo 3' < prompt.txt >> log.txt 2>&1
		cat prompt.txt log.txt`), "prompt\nold\nprompt\n1\n2\n3")
	s.exits(2, []string{"put -- before the command"}, "mosaic seat run dev-1 ls --all")
	s.exits(1, []string{"output is lost"}, "mosaic seat run dev-1 -- echo words > /dev/full")
	s.exits(2, []string{"seat.no_folder"}, "mosaic seat run dev-1 --workspace log.txt -- true")

	// The manual's way to lead another spelling of a remote to mosaicd.
	s.inSeat(0, `git config --global --add url.http://127.0.0.1:14243/git/home/.insteadOf ssh://git@127.0.0.1:2222/
		git ls-remote "ssh://git@127.0.0.1:2222/$REPO.git"`, "refs/heads/main")

	s.must("mosaic seat start dev-1 -- sh -c 'exit 9'")
	s.await("mosaic seat list | grep -q exited")
	s.must("mosaic seat list --format json", `"exitCode":9`)

	s.must(`git init -q work; git -C work remote add origin "http://alice:$MOSAIC_GITEA_HOME_TOKEN@127.0.0.1/$REPO"`)
	s.inSeat(2, "cat .git/config", "seat.exposes", "git remote set-url")
}
