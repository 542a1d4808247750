package giteatest

import (
	"testing"

	"github.com/mosaicstack/mosaic/adapter/gitea"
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
