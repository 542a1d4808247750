package credfile_test

import (
	"testing"
	"testing/fstest"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/credfile"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

func TestResolve(t *testing.T) {
	is := is.New(t)
	files := fstest.MapFS{"h/.config/mosaic/credentials/gitea-my-forge.env": {Data: []byte("MOSAIC_GITEA_MY_FORGE_TOKEN=stored\n")}}
	resolve := func(name string, overridden bool, environ ...string) string {
		source := credfile.Source{Host: registry.Host{Home: "/h", FS: files, Environ: environ}}
		token, err := source.Resolve(t.Context(), policy.Actor{}, capability.Endpoint{Name: name, Overridden: overridden})
		return token.Reveal() + envelope.CodeOf(err)
	}
	is.Equal(resolve("gitea-my-forge", false), "stored")
	is.Equal(resolve("gitea-my-forge", true), "credential.bound")
	is.Equal(resolve("gitea-my-forge", true, "MOSAIC_GITEA_MY_FORGE_TOKEN=own\r"), "own")
	is.Equal(resolve("gitea-my-forge", false, "MOSAIC_GITEA_MY_FORGE_TOKEN=a\nb"), "credential.invalid")
	is.Equal(resolve("gitea-other", false), "credential.missing")
}
