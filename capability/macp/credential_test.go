package macp_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/textfile"
	"github.com/mosaicstack/mosaic/registry"
)

func TestCredentialFixtures(t *testing.T) {
	var fixtures map[string]struct {
		Files    map[string]string `json:"files"`
		Environ  []string          `json:"environ"`
		KeyEnv   string            `json:"keyEnv"`
		Exposed  bool              `json:"exposed"`
		Foreign  bool              `json:"foreign"`
		Want     string            `json:"want"`
		Warnings []string          `json:"warnings"`
	}
	data, _ := os.ReadFile("testdata/credentials.json")
	is.New(t).NoErr(textfile.JSON(data, &fixtures))
	for name, f := range fixtures {
		t.Run(name, func(t *testing.T) {
			is, files := is.New(t), fstest.MapFS{}
			for path, content := range f.Files {
				file := &fstest.MapFile{Data: []byte(content), Mode: 0o600}
				if f.Exposed {
					file.Mode = 0o644
				}
				if f.Foreign {
					file.Sys = &syscall.Stat_t{Uid: uint32(os.Geteuid() + 1)}
				}
				files["h/"+path] = file
			}
			c, warnings, err := macp.ResolveCredential(registry.Host{Home: "/h", FS: files, Environ: f.Environ}, "ZAI", macp.TaskCredentials{ProviderKeyEnv: f.KeyEnv})
			got := envelope.CodeOf(err)
			if err == nil {
				got = string(c.Source) + " " + c.Key.Reveal()
			}
			is.Equal(got, f.Want)
			var codes []string
			for _, w := range warnings {
				codes = append(codes, w.Code)
			}
			is.Equal(codes, f.Warnings)
			is.True(!strings.Contains(fmt.Sprint(c, warnings, err), "CANARY"))
		})
	}
}
