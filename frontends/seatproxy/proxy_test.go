package seatproxy_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"net/http/httptrace"
	"net/http/httputil"
	"net/netip"
	"net/textproto"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/egress"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/transfer"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/smarthttp"
	"github.com/mosaicstack/mosaic/transport/socket"
)

func grant(id, field, value string, permits ...policy.Permit) policy.Rule {
	return policy.Rule{Lanes: []string{policy.Implementer}, Capabilities: []string{id}, Scope: map[string][]string{field: {value}}, Permits: permits}
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// forge is git's own server behind a broker, and a checkout whose origin leads through the seat's socket.
type forge struct {
	*mosaictest.Harness
	t    *testing.T
	bare string
	// drop makes the server hang up after it has taken a push.
	drop atomic.Bool
}

func newForge(t *testing.T, format string, grants ...policy.Rule) *forge {
	f := &forge{Harness: mosaictest.New(t, mosaictest.Brokered(), mosaictest.WithGrants(grants...)), t: t}
	root := t.TempDir()
	f.bare = filepath.Join(root, f.Repo.FullName+".git")
	program, _ := exec.LookPath("git")
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Stderr: io.Discard, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=alice"}}
	upstream := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // CGI takes no chunks
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(strings.NewReader(string(body))), int64(len(body)), nil
		switch {
		case r.Header.Get("Authorization") != "token "+f.Token.Reveal():
			w.WriteHeader(http.StatusUnauthorized)
		case f.drop.Load() && strings.HasSuffix(r.URL.Path, "/git-receive-pack"):
			backend.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		default:
			backend.ServeHTTP(w, r)
		}
	}))
	f.WriteFile(f.Host.ConfigPath(), fmt.Sprintf(`{"instances": {"gitea": {"home": {"url": %q}}}}`, upstream))
	f.SetSecret("gitea-home", upstream, f.Token)
	relay := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "mosaicd"})
	relay.Transport = &http.Transport{DialContext: socket.Dialer(f.Daemon.State.SeatSocket(policy.Implementer)), DisableKeepAlives: true}
	f.Git("init", "--bare", "--object-format="+format, f.bare)
	f.Git("-C", f.bare, "config", "receive.advertisePushOptions", "true")
	f.Git("init", "--object-format="+format)
	f.Git("commit", "--allow-empty", "-m", "First")
	f.Git("push", f.bare, "main", "main:implementer/old")
	f.Git("commit", "--allow-empty", "-m", "Second")
	f.Git("remote", "add", "origin", serve(t, relay)+"/git/home/"+f.Repo.FullName)
	return f
}

// refused runs a git command that must fail and say why.
func (f *forge) refused(why, command string) {
	f.t.Helper()
	cmd := exec.CommandContext(f.t.Context(), "git", strings.Fields(command)...)
	cmd.Dir, cmd.Env = f.Dir, f.Host.Environ
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), why) || strings.Contains(string(out), f.Token.Reveal()) {
		f.t.Fatalf("git %s: want a refusal with %q, got %v: %s", command, why, err, out)
	}
}

func (f *forge) refs() string {
	return strings.ReplaceAll(f.Git("-C", f.bare, "for-each-ref", "--format=%(refname:short)=%(subject)"), "\n", " ")
}

func TestEachSpecialPushNeedsItsOwnPermit(t *testing.T) {
	pushes := map[policy.Permit]string{policy.DefaultBranch: "main", policy.Tags: "main:refs/tags/v1", policy.DeleteRef: ":implementer/old"}
	for permit, allowed := range pushes {
		t.Run(string(permit), func(t *testing.T) {
			t.Parallel()
			f := newForge(t, "sha1", grant(transfer.Push.ID, "ref", "*", permit))
			before := f.refs()
			for other, refspec := range pushes {
				if other != permit {
					f.refused(fmt.Sprintf("permit %q", other), "push origin "+refspec)
				}
			}
			f.refused("must be a valid name", "push origin main:refs/for/main")
			f.refused("push.options", "push -o repo.private=false origin "+allowed)
			is.New(t).Equal(f.refs(), before)
			f.Git("push", "origin", allowed)
			is.New(t).True(f.refs() != before)
		})
	}
}

func TestADryRunOfAPushEndsAsThePushDoes(t *testing.T) {
	is, f := is.New(t), newForge(t, "sha1", grant(transfer.Push.ID, "ref", "*", policy.Tags))
	first, absent, gone := f.Git("rev-parse", "HEAD~"), strings.Repeat("0", 40), f.Repo
	gone.FullName += "-gone"
	for _, c := range []struct {
		repo           git.Repo
		ref, old, want string
	}{
		{gone, "refs/tags/v1", absent, git.CodeNotFound},
		{f.Repo, "refs/heads/implementer/old", absent, "push.rejected"},
		{f.Repo, "refs/heads/implementer/new", first, "push.rejected"},
		{f.Repo, "refs/heads/implementer/old", first, ""},
		{f.Repo, "refs/tags/v1", absent, ""},
	} {
		in := transfer.PushInput{Repo: c.repo, Update: transfer.Update{Ref: c.ref, Old: c.old, New: first}}
		_, foreseen := transfer.Push.Call(t.Context(), f, in, capability.WithDryRun())
		_, err := transfer.Push.Call(t.Context(), f, in)
		is.Equal([]string{envelope.CodeOf(foreseen), envelope.CodeOf(err)}, []string{c.want, c.want})
	}
}

func TestEachRefOfAPushHasItsOwnVerdict(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		is, f := is.New(t), newForge(t, format)
		const mixed = " origin main:implementer/a main:other/b main:implementer/c"
		f.refused("push.atomic", "push --atomic"+mixed)
		is.Equal(f.refs(), "implementer/old=First main=First")
		f.refused("policy.denied", "push"+mixed)
		is.Equal(f.refs(), "implementer/a=Second implementer/c=Second implementer/old=First main=First")
		head := f.Git("rev-parse", "HEAD")
		_, err := transfer.Push.Call(t.Context(), f, transfer.PushInput{Repo: f.Repo, Update: transfer.Update{Ref: "refs/heads/implementer/d", Old: strings.Repeat("0", len(head)), New: head}})
		is.NoErr(err) // without a pack
	}
}

func TestPushesMeetTrouble(t *testing.T) {
	gated := grant(transfer.Push.ID, "ref", "refs/heads/main", policy.DefaultBranch)
	gated.Approval = true
	is, f := is.New(t), newForge(t, "sha1", gated)
	operator := f.As(mosaictest.Operator)
	f.refused("approval.required", "push origin main")
	asked, err := approval.List.Call(t.Context(), operator, approval.ListInput{})
	is.NoErr(err)
	_, err = approval.Approve.Call(t.Context(), operator, approval.AnswerInput{IDInput: approval.IDInput{ID: asked.Data.Items[0].ID}})
	is.NoErr(err)
	f.drop.Store(true)
	f.Git("push", "origin", "main") // its reply is lost, and a read-back confirms it
	f.drop.Store(false)

	f.Git("clone", "--depth=2", f.Git("remote", "get-url", "origin"), "shallow")
	f.Git("-C", "shallow", "commit", "--allow-empty", "-m", "Third")
	f.Git("-C", "shallow", "push", "origin", "main:implementer/old")
	is.Equal(f.refs(), "implementer/old=Third main=Second")

	f.Git("-C", f.bare, "config", "receive.denyNonFastForwards", "true")
	f.refused("non-fast-forward", "push --force origin main:implementer/old")
	f.refused("provider.not_found", "ls-remote "+f.Git("remote", "get-url", "origin")+"-gone")
	_, err = identity.SeatDisable.Call(t.Context(), operator, identity.SeatInput{Seat: policy.Implementer})
	is.NoErr(err)
	f.refused("identity.disabled", "fetch")
}

// paperNetwork resolves every name to the same addresses, and records a dial without making it.
type paperNetwork struct {
	addresses []netip.Addr
	dialled   chan netip.AddrPort
}

func (n paperNetwork) Resolve(context.Context, string) ([]netip.Addr, error) { return n.addresses, nil }

func (n paperNetwork) Dial(_ context.Context, address netip.AddrPort) (net.Conn, error) {
	n.dialled <- address
	return nil, errors.New("there is no network")
}

func TestAPermittedNameCannotLeadToAPrivateAddress(t *testing.T) {
	is := is.New(t)
	network := &paperNetwork{[]netip.Addr{netip.MustParseAddr("10.1.2.3")}, make(chan netip.AddrPort, 8)}
	h := mosaictest.New(t, mosaictest.Brokered(), mosaictest.WithPorts(capability.Supply(network)),
		mosaictest.WithGrants(grant(egress.Connect.ID, "host", "*.example.test"), grant(egress.Connect.ID, "host", "inner.example.test", policy.PrivateAddress)),
		mosaictest.WithDenies(grant(egress.Connect.ID, "host", "bad.example.test")))
	code := func(host string) string {
		_, err := egress.Connect.Call(t.Context(), h, egress.ConnectInput{Host: host})
		return envelope.CodeOf(err)
	}
	is.Equal(code("pkg.example.test"), "policy.not_permitted")
	is.Equal(code("other.test"), "policy.denied")
	is.Equal(code("BAD.example.test."), "policy.denied")
	is.Equal(code("0x7f.1"), "input.invalid")
	is.Equal(len(network.dialled), 0)
	is.Equal(code("inner.example.test"), "egress.unreachable")
	is.Equal((<-network.dialled).String(), "10.1.2.3:443")

	network.addresses = append(network.addresses, netip.MustParseAddr("::ffff:11.0.0.1"))
	is.Equal(code("pkg.example.test"), "egress.unreachable")
	is.Equal((<-network.dialled).String(), "11.0.0.1:443") // only the public one
	is.Equal(len(network.dialled), 0)
}

func TestModelRepliesStreamWithoutTheKey(t *testing.T) {
	is := is.New(t)
	h := mosaictest.New(t, mosaictest.Brokered(), mosaictest.WithGrants(grant(egress.Model.ID, "path", "/chat/*", policy.PrivateAddress)))
	seen := make(chan struct{})
	h.SetSecret("model-acme", serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := r.Header.Get("Authorization")
		w.Header().Set("Echo", key)
		fmt.Fprint(w, r.URL, " ", key[:12])
		w.(http.Flusher).Flush()
		select {
		case <-seen:
		case <-r.Context().Done():
		}
		fmt.Fprint(w, key[12:])
	}))+"/v1", h.Token)
	client := http.Client{Timeout: time.Minute, Transport: &http.Transport{DialContext: socket.Dialer(h.Daemon.State.SeatSocket(policy.Implementer)), DisableKeepAlives: true}}
	for path, status := range map[string]int{"/admin": http.StatusForbidden, "/chat/../admin": http.StatusBadRequest, "/chat/%252e%252e/admin": http.StatusBadRequest} {
		res, err := client.Get("http://mosaicd/model/acme" + path)
		is.NoErr(err)
		is.NoErr(res.Body.Close())
		is.Equal(res.StatusCode, status)
	}
	res, err := client.Get("http://mosaicd/model/acme/chat/x?a=b")
	is.NoErr(err)
	defer res.Body.Close()
	first := make([]byte, len("/v1/chat/x?a=b"))
	_, err = io.ReadFull(res.Body, first) // before the server has finished
	close(seen)
	is.NoErr(err)
	rest, _ := io.ReadAll(res.Body)
	is.Equal(string(first)+string(rest), "/v1/chat/x?a=b Bearer [redacted]")
	is.Equal(res.Header.Get("Echo"), "Bearer [redacted]")
}

func TestWikisAreRefused(t *testing.T) {
	f := newForge(t, "sha1")
	for _, suffix := range []string{".wiki", ".wiki.git", ".WiKi.git"} {
		wiki := f.Git("remote", "get-url", "origin") + suffix
		f.refused("names a wiki", "ls-remote "+wiki)
		f.refused("names a wiki", "push "+wiki+" main:implementer/a")
	}
	wiki, head := git.Repo{Instance: f.Repo.Instance, FullName: f.Repo.FullName + ".WIKI"}, f.Git("rev-parse", "HEAD")
	_, err := transfer.Push.Call(t.Context(), f, transfer.PushInput{Repo: wiki, Update: transfer.Update{Ref: "refs/heads/implementer/a", Old: head, New: head}})
	is.New(t).Equal(envelope.CodeOf(err), "input.invalid")
}

func TestTheFirstBranchNeedsTheDefaultBranchPermit(t *testing.T) {
	f := newForge(t, "sha1")
	f.Git("-C", f.bare, "update-ref", "-d", "refs/heads/main")
	f.Git("-C", f.bare, "update-ref", "-d", "refs/heads/implementer/old")
	f.refused("no default branch yet", "push origin main:implementer/a")
	is.New(t).Equal(f.refs(), "")
}

func TestProxiesPassRequestsAsWrittenAndNoSideChannels(t *testing.T) {
	is := is.New(t)
	h := mosaictest.New(t, mosaictest.Brokered(), mosaictest.WithDenies(grant(egress.Model.ID, "path", "/files")),
		mosaictest.WithGrants(grant(egress.Model.ID, "path", "*", policy.PrivateAddress), grant(egress.Connect.ID, "host", "127.0.0.1", policy.PrivateAddress)))
	upstream := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if key := r.Header.Get("Authorization"); key != "" {
			w.Header().Set("Link", key)
			w.WriteHeader(http.StatusEarlyHints)
			w.Header().Set("Trailer", "Announced")
			defer w.Header().Set("Announced", key)
			defer w.Header().Set(http.TrailerPrefix+"Unannounced", key)
		}
		fmt.Fprint(w, r.RequestURI)
	}))
	h.SetSecret("model-acme", upstream, h.Token)
	client := http.Client{Timeout: time.Minute, Transport: &http.Transport{
		DialContext: socket.Dialer(h.Daemon.State.SeatSocket(policy.Implementer)), DisableKeepAlives: true,
		Proxy: func(r *http.Request) (proxy *url.URL, _ error) {
			if r.URL.Host != "mosaicd" {
				proxy = &url.URL{Scheme: "http", Host: "mosaicd"}
			}
			return proxy, nil
		},
	}}
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{
		Got1xxResponse: func(int, textproto.MIMEHeader) error { return errors.New("a 1xx reply was passed on") },
	})
	get := func(address string) string {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		is.NoErr(err)
		res, err := client.Do(req)
		is.NoErr(err)
		defer res.Body.Close()
		body, err := io.ReadAll(res.Body)
		is.NoErr(err)
		is.Equal(len(res.Trailer), 0)
		return string(body)
	}
	const model, odd = "http://mosaicd/model/acme", "/chat/?z=1;b=2&c=100%"
	is.Equal(get(model+odd), odd)
	is.Equal(get(upstream+odd), odd)
	is.True(strings.Contains(get(model+"/files/"), "policy.denied"))
}

func TestAPushOfTooManyRefsIsRefusedWhole(t *testing.T) {
	t.Parallel()
	is, f := is.New(t), newForge(t, "sha1")
	push := "push origin main:implementer/new"
	for i := range smarthttp.MaxUpdates - 1 {
		push += fmt.Sprint(" main:other/", i)
	}
	f.refused("push fewer at a time", push+" main:other/last")
	is.Equal(f.refs(), "implementer/old=First main=First")
	f.refused("policy.denied", push) // each ref gets its own verdict
	is.Equal(f.refs(), "implementer/new=Second implementer/old=First main=First")
}
