//go:build e2e

package e2e

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/matryer/is"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	traces "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/mosaicstack/mosaic/adapter/llm/llmtest"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
	"github.com/mosaicstack/mosaic/policy"
)

const rootPassword = "the admin's password"

// makeAdmin makes the first admin as the docs say, and returns a session's token.
func (d deployment) makeAdmin() string {
	t, operator := d.operator.t, d.operator.piping(rootPassword+"\n")
	expect(t, operator.call("admin", "user", "create", "root@example.test", "--name", "Root", "--role", "admin", "--input", "-"), envelope.Succeeded)
	return dataOf[account.SignedIn](t, operator.call("auth", "session", "create", "root@example.test", "--input", "-")).Token
}

// addModels adds a scripted server as a provider on each wire.
func (d deployment) addModels() {
	server := llmtest.Start(func(req model.Request) modeltest.Answer {
		answer := modeltest.Echo(req)
		answer.Hang = strings.HasPrefix(answer.Text, "hang")
		return answer
	})
	d.operator.t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	for name, url := range map[string]string{"model-anthropic": server.URL, "model-local": server.URL + "/v1", "embeddings": server.URL + "/v1"} {
		expect(d.operator.t, d.operator.piping(llmtest.Key).call("secret", "provider", "set", name, "--url", url, "--input", "-"), envelope.Succeeded)
	}
}

// receiver is an OTLP/HTTP collector.
type receiver struct {
	mu    sync.Mutex
	raw   []byte
	spans []*traces.Span
}

func (r *receiver) ServeHTTP(_ http.ResponseWriter, req *http.Request) {
	var export collector.ExportTraceServiceRequest
	body, _ := io.ReadAll(req.Body)
	_ = proto.Unmarshal(body, &export)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.raw = append(r.raw, body...)
	for _, resource := range export.GetResourceSpans() {
		r.spans = append(r.spans, resource.GetScopeSpans()[0].GetSpans()...)
	}
}

// lineage returns the names of a span and of those above it.
func (r *receiver) lineage(span *traces.Span) string {
	i := slices.IndexFunc(r.spans, func(s *traces.Span) bool { return bytes.Equal(s.GetSpanId(), span.GetParentSpanId()) })
	if i < 0 {
		return span.GetName()
	}
	return r.lineage(r.spans[i]) + " > " + span.GetName()
}

func TestGatewayWithTheRealClients(t *testing.T) {
	t.Parallel()
	is, seen := is.New(t), new(receiver)
	otlp := httptest.NewServer(seen)
	t.Cleanup(otlp.Close)
	d := deploy(t, func(d *launch.Daemon) {
		d.Operator.Environ = append(d.Operator.Environ, "OTEL_EXPORTER_OTLP_ENDPOINT="+otlp.URL)
	},
		"--listen", "127.0.0.1:0", "--allow-sign-up", "--log-level", "debug")
	d.addModels()
	token := d.makeAdmin()
	node := filepath.Join(harnessDir(t), "bin/node") // which can require a module
	is.Equal(strings.Split(output(t, "testdata", withNodeModules(d.Operator.Environ), node, "gateway-client.cjs", d.URL(), token), "\n"), []string{
		"nobody: null", "sign-up: ada@example.test", "again: USER_ALREADY_EXISTS_USE_ANOTHER_EMAIL", "session: user true", "sign-out: true null", "wrong: 401",
		"refused: anonymous", "refused: another site", "refused: another namespace",
		"anthropic websocket true true", "local polling true true", "local polling+websocket true true",
		"error: provider.not_found true", "model: true", "resumed: hang on a while / stopped",
		"mcp: true false succeeded", "mcp: true false succeeded", "banned: 401",
	})
	expect(t, d.operator.piping("BODY-CANARY").call("conversation", "send", "--input", "-", "--correlation-id", "traced-1"), envelope.Succeeded)
	said, aside, _ := d.operator.piping("one two three").text("conversation", "send", "--input", "-")
	is.Equal(said, "one two three\n")
	is.True(strings.HasPrefix(aside, "conversation id  ") && !strings.Contains(aside, "three"))
	trail, _, _ := d.operator.text("audit", "event", "export")
	is.NoErr(d.Stop())

	is.True(slices.ContainsFunc(seen.spans, func(s *traces.Span) bool { return seen.lineage(s) == "POST > chat.message.send > POST" }))
	is.True(bytes.Contains(seen.raw, []byte("traced-1")) && strings.Contains(trail, "traced-1"))
	for _, private := range []string{"BODY-CANARY", "PASSWORD-CANARY", rootPassword, token, llmtest.Key} {
		is.True(!strings.Contains(string(seen.raw)+trail+d.log(), private))
	}
}

func TestGatewayPassesMCPConformance(t *testing.T) {
	t.Parallel()
	d := deploy(t, nil, "--listen", "127.0.0.1:0")
	token := d.makeAdmin()
	gateway, _ := url.Parse(d.URL())
	// The suite cannot send a token, so this adds one. It leaves Host and Origin as they are.
	proxy := httptest.NewServer(&httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(gateway)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+token)
	}})
	t.Cleanup(func() { proxy.CloseClientConnections(); proxy.Close() })
	suite := filepath.Join(os.Getenv("MOSAIC_TOOLS"), "js/node_modules/.bin/conformance")
	for _, scenario := range strings.Fields("server-initialize ping tools-list logging-set-level server-sse-multiple-streams dns-rebinding-protection") {
		out := output(t, t.TempDir(), d.Operator.Environ, filepath.Join(harnessDir(t), "bin/node"), suite, "server", "--url", proxy.URL+"/mcp", "--scenario", scenario)
		if !strings.Contains(out, ", 0 failed") || strings.Contains(out, "Passed: 0/") {
			t.Errorf("%s:\n%s", scenario, out)
		}
	}
}

// certificate writes the one that Go's test servers use, which is for 127.0.0.1.
func certificate(t *testing.T) (cert, key string) {
	server := httptest.NewTLSServer(nil)
	server.Close()
	private, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	is.New(t).NoErr(err)
	cert, key = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	is.New(t).NoErr(os.WriteFile(cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	is.New(t).NoErr(os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	return cert, key
}

func TestGatewayServesRemoteSeatsAndUsersOverTLS(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	cert, key := certificate(t)
	d := deploy(t, nil, "--listen", "127.0.0.1:0", "--tls-cert", cert, "--tls-key", key)
	is.True(strings.Contains(d.printed(), d.URL()+"/setup?token=") && !strings.Contains(d.log(), "token="))
	d.makeAdmin()
	home := t.TempDir()
	token := dataOf[identity.Token](t, d.operator.call("identity", "token", "create", "dev"))
	d.operator.WriteFile(home+"/.config/mosaic/topology.json", fmt.Sprintf(`{"schemaVersion": 1, "mode": "broker", "broker": {"url": %q, "credential": "seat"}}`, d.URL()))
	d.operator.WriteFile(home+"/.config/mosaic/credentials/seat.env", "MOSAIC_SEAT_TOKEN="+token.Value+"\r\n")
	expect(t, d.operator.with("HOME="+home).call("identity", "whoami"), envelope.Unavailable, "broker.unreachable") // the certificate is unknown
	remote := d.operator.with("HOME="+home, "SSL_CERT_FILE="+cert)
	is.Equal(dataOf[policy.Actor](t, remote.call("identity", "whoami")).Name, "dev")
	expect(t, remote.piping("from afar").onRepo("git", "issue", "comment", "1", "--instance", "home", "--input", "-"), envelope.Succeeded)
	expect(t, d.operator.call("identity", "token", "revoke", token.ID), envelope.Succeeded)
	expect(t, remote.call("identity", "whoami"), envelope.Denied, envelope.CodeUnauthenticated)

	person, login := remote.with("HOME="+t.TempDir()), []string{"login", d.URL(), "--email", "root@example.test", "--input", "-"}
	expect(t, person.piping("a wrong password").call(login...), envelope.Denied, "login.refused")
	expect(t, person.piping(rootPassword).call(login...), envelope.Succeeded)
	is.Equal(dataOf[policy.Actor](t, person.call("identity", "whoami")).Lane, policy.AdminRole)
	expect(t, person.call("doctor"), envelope.Succeeded)
	expect(t, person.call("logout"), envelope.Succeeded)
	expect(t, person.call("identity", "whoami"), envelope.Denied, envelope.CodeUnauthenticated)
}

func TestGatewayAgentWorksOnlyInASandbox(t *testing.T) {
	t.Parallel()
	s := newStation(t)
	run := func(code int, verb, command string, words ...string) {
		t.Helper()
		s.exits(code, words, `printf %s "$1" | mosaic workspace `+verb+` --seat dev-1 --input - --format json`, command)
	}
	run(0, "git run", "clone "+s.repo.Server.URL+"/"+s.repo.FullName()+".git widgets", "Cloning")
	run(0, "file write widgets/new/notes.md", "a note")
	s.must("mosaic workspace file read widgets/new/notes.md --seat dev-1; mosaic workspace file list widgets --seat dev-1", "a note", "new/")
	run(0, "shell run", "mosaic identity whoami", "dev-1")
	run(4, "shell run", "cat "+s.dir+"/state/mosaicd.key ../../../mosaicd.key", "No such file")
	run(4, "shell run --timeout 1s", "echo begun; sleep 60 & sleep 60", "workspace.timeout", "begun")
	run(0, "shell run", "head -c 9000000 /dev/zero | tr '\\0' x", `"truncated":true`)
}
