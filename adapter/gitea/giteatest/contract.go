package giteatest

import (
	"testing"

	"github.com/mosaicstack/mosaic/adapter/gitea"
	"github.com/mosaicstack/mosaic/capability/ci/citest"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// Contract runs the forge contract on the Gitea adapter and this server.
func (s *Server) Contract(t *testing.T) {
	gittest.Run(t, func(t *testing.T) gittest.Fixture {
		http := httpx.New(httpx.Options{})
		t.Cleanup(http.Close)
		return gittest.Fixture{Forge: gitea.New(http, s.URL, s.Tokens[Alice]), Seeder: s.NewRepo(t)}
	})
}

// ActionsContract runs the CI contract on Gitea Actions and this server: as an owner,
// and as a collaborator, to whom Gitea shows less.
func (s *Server) ActionsContract(t *testing.T) {
	for _, account := range []string{Admin, Alice} {
		t.Run(account, func(t *testing.T) {
			t.Parallel()
			citest.Run(t, func(t *testing.T) citest.Fixture {
				http := httpx.New(httpx.Options{})
				t.Cleanup(http.Close)
				repo := s.NewRepo(t)
				repo.Finish(repo.EnableActions(), true)
				return citest.Fixture{Provider: gitea.New(http, s.URL, s.Tokens[account]).Actions(), Repo: repo.FullName(), Seeder: pusher{repo}}
			})
		})
	}
}

// pusher seeds runs with a repository's workflow and runner.
type pusher struct{ *Repo }

func (p pusher) Push(branch string) (commit string) {
	commit = p.Commit(branch, "pushed.txt", branch+"\n")
	p.AwaitCheck(commit)
	return commit
}
