package gitcredential_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/gitcredential"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/registry"
)

func newHost(environ ...string) registry.Host {
	return registry.Host{Home: "/h", Environ: environ, FS: fstest.MapFS{
		"h/.config/mosaic/credentials/gitea-home.env": {Data: []byte("MOSAIC_GITEA_HOME_TOKEN=stored")},
		"h/.config/mosaic/config.json": {Data: []byte(`{"instances": {"gitea": {"home": {"url": "https://git.example.test"},
			"a": {"url": "https://shared.example.test/a"}, "b": {"url": "https://shared.example.test/b"}}}}`)},
	}}
}

// answer returns the password, or the code of the refusal.
func answer(t *testing.T, host registry.Host, request string) string {
	var out strings.Builder
	err := gitcredential.Get(t.Context(), registry.NewResolver(host), strings.NewReader(strings.ReplaceAll(request, " ", "\n")), &out)
	return strings.TrimSpace(strings.TrimPrefix(out.String(), "username=mosaic\npassword=")) + envelope.CodeOf(err)
}

func TestOnlyTheExactOriginIsAnswered(t *testing.T) {
	for request, want := range map[string]string{
		"protocol=https host=git.example.test":                                                                                   "stored",
		"protocol=https\r host=GIT.example.test:443\r path=acme/w.git\r":                                                         "stored",
		"capability[]=authtype protocol=https host=git.example.test wwwauth[]=" + strings.Repeat("a", 65535-len("wwwauth[]=\n")): "stored", // git's longest line
		"":                                    "",
		"protocol=http host=git.example.test": "",
		"protocol=https host=git.example.test:8443":                  "",
		"protocol=https host=sub.git.example.test":                   "",
		"protocol=https host=git.example.test.other.test":            "",
		"protocol=https host=other.test@git.example.test":            "",
		"protocol=https host=git.example.test/":                      "",
		"protocol=https host=git.example.test host=other.test":       "",
		"protocol=https  host=git.example.test":                      "",
		"protocol=https host=shared.example.test":                    "instance.ambiguous",
		"protocol=https host=shared.example.test path=b/acme/w.git":  "of-b",
		"protocol=https host=shared.example.test path=bb/acme/w.git": "",
		"protocol=https host=shared.example.test path=a/acme/w.git":  "credential.missing",
	} {
		if got := answer(t, newHost("MOSAIC_GITEA_B_TOKEN=of-b"), request); got != want {
			t.Errorf("%.100q: got %q, want %q", request, got, want)
		}
	}
}

func TestWhoseTokenItIs(t *testing.T) {
	const request = "protocol=https host=git.example.test"
	is := is.New(t)
	is.Equal(answer(t, newHost("MOSAIC_GITEA_HOME_TOKEN=the-seats"), request), "the-seats")

	brokered := newHost("MOSAIC_GITEA_HOME_TOKEN=the-seats")
	brokered.FS.(fstest.MapFS)["etc/mosaic/topology.json"] = &fstest.MapFile{Data: []byte(`{"schemaVersion": 1, "mode": "broker", "broker": {"socket": "/b.sock"}}`)}
	is.Equal(answer(t, brokered, request), "mode.local_only")
	is.Equal(answer(t, newHost("MOSAIC_INSTANCES_GITEA_HOME_URL_OVERRIDE=https://other.test"), "protocol=https host=other.test"), "credential.bound")
}

func FuzzGet(f *testing.F) {
	f.Add("protocol=https host=git.example.test#.other.test")
	f.Fuzz(func(t *testing.T, request string) {
		if answer(t, newHost(), request) == "stored" {
			is.New(t).True(strings.Contains(strings.ToLower(request), "host=git.example.test"))
		}
	})
}
