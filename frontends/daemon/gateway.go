package daemon

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"

	"golang.org/x/net/netutil"

	"github.com/mosaicstack/mosaic/frontends/authapi"
	"github.com/mosaicstack/mosaic/registry"
)

// maxVisitors bounds the connections to the TCP port.
const maxVisitors = 20_000

// visitors returns how many connections the port takes. Anyone can open them, so they must
// leave files for the sockets, the database and the providers.
func visitors() int {
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) != nil {
		return maxVisitors
	}
	return int(min(maxVisitors, files.Cur/4*3))
}

// Gateway describes the TCP port, where users and remote seats come in.
type Gateway struct {
	// Listen is a TCP address, or "" for the sockets alone.
	Listen string
	// PublicURL is where people reach it, if that is not Listen itself.
	PublicURL string
	// CertFile and CertKeyFile make it speak TLS. Beyond loopback it must, unless
	// BehindProxy says that a proxy does so for it.
	CertFile, CertKeyFile string
	BehindProxy           bool
	// AllowSignUp lets anyone make an account, which is never an admin's.
	AllowSignUp bool
	// OIDCIssuer and OIDCClientID name an OpenID Connect provider. The client's secret, if
	// it has one, is the stored secret "oidc".
	OIDCIssuer, OIDCClientID string
}

func (g Gateway) check() error {
	switch {
	case (g.CertFile == "") != (g.CertKeyFile == ""):
		return errors.New("--tls-cert and --tls-key go together")
	case (g.OIDCIssuer == "") != (g.OIDCClientID == ""):
		return errors.New("--oidc-issuer and --oidc-client-id go together")
	case g.OIDCIssuer != "" && !registry.Confidential(g.OIDCIssuer):
		return errors.New("--oidc-issuer must be an https URL")
	case g.BehindProxy && !strings.HasPrefix(g.PublicURL, "https://"):
		return errors.New("--behind-proxy needs --public-url, with the proxy's https URL")
	}
	if u, err := url.Parse(g.PublicURL); g.PublicURL != "" && (err != nil || !registry.Confidential(g.PublicURL) || u.Scheme+"://"+u.Host != g.PublicURL) {
		return errors.New("--public-url must be an https URL with no path, such as https://mosaic.example.test")
	}
	return nil
}

// listen opens the port, and sets the daemon's Addr and URL.
func (d *Daemon) listen(ctx context.Context) (net.Listener, error) {
	g, scheme := &d.config.Gateway, "http"
	g.PublicURL = strings.TrimSuffix(g.PublicURL, "/")
	if err := g.check(); err != nil {
		return nil, err
	}
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", g.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen, or --listen off", err)
	}
	d.onClose(func() error { _ = l.Close(); return nil }) // the server has closed it, if it got that far
	bound, port := l.Addr().(*net.TCPAddr), netutil.LimitListener(l, visitors())
	if g.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(g.CertFile, g.CertKeyFile)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert: %w", err)
		}
		scheme, port = "https", tls.NewListener(port, &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}})
	} else if !bound.IP.IsLoopback() && !g.BehindProxy {
		return nil, fmt.Errorf("%s can be reached from other machines, so passwords need TLS; give --tls-cert and --tls-key, or --behind-proxy if a proxy provides it", g.Listen)
	}
	d.Addr = bound.String()
	if d.URL = cmp.Or(g.PublicURL, scheme+"://"+d.Addr); bound.IP.IsUnspecified() {
		d.URL = cmp.Or(g.PublicURL, fmt.Sprintf("%s://localhost:%d", scheme, bound.Port))
	}
	return port, nil
}

// addressOf returns where a request comes from. Only the entry that our own proxy added
// to X-Forwarded-For can be believed, and that is the last.
func (d *Daemon) addressOf(r *http.Request) string {
	forwarded := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	if ip, err := netip.ParseAddr(strings.TrimSpace(forwarded[len(forwarded)-1])); err == nil && d.config.BehindProxy {
		return ip.Unmap().WithZone("").String()
	}
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
}

// guard keeps other sites' pages from using the port: by a form or a script, or by
// pointing a name of theirs at this machine.
func (d *Daemon) guard(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	_ = origins.AddTrustedOrigin(d.URL) // listen has checked it
	origins.SetDenyHandler(http.HandlerFunc(authapi.RefuseOrigin))
	next = origins.Handler(next)
	public, _ := url.Parse(d.URL)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: strings.ToLower(r.Host)}).Hostname()
		// A page cannot pass for another name over TLS, and a proxy decides itself what it forwards.
		if r.TLS == nil && !d.config.BehindProxy && host != "localhost" && host != public.Hostname() && net.ParseIP(host) == nil {
			http.Error(w, "mosaicd does not know itself by this name; see --public-url", http.StatusForbidden)
			return
		}
		w.Header()["X-Content-Type-Options"] = []string{"nosniff"}
		ctx, cancel := d.vigil.attend(r.Context(), r)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}
