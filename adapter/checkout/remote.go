package checkout

import (
	"context"
	"net"
	"net/url"
	"os/exec"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/registry"
)

// address is where a git remote points. It drops the user and password, which must
// never be shown.
type address struct {
	// base is an HTTP remote's URL without owner/name, and host an SSH remote's host.
	base, host string
	repo       string
}

// parseAddress reads a remote's URL in any of git's network spellings.
func parseAddress(remote string) (address, bool) {
	if !strings.Contains(remote, "://") { // [user@]host:path
		end := strings.IndexByte(remote, ']') + 1 // an IPv6 host has colons of its own
		host, path, found := strings.Cut(remote[end:], ":")
		if !found || strings.Contains(host, "/") {
			return address{}, false
		}
		remote = "ssh://" + remote[:end] + host + "/" + path
	}
	u, err := url.Parse(remote)
	if err != nil || u.Hostname() == "" {
		return address{}, false
	}
	segments := strings.FieldsFunc(u.Path, func(c rune) bool { return c == '/' })
	prefix, tail := segments[:max(len(segments)-2, 0)], segments[max(len(segments)-2, 0):]
	var a address
	if a.repo, err = git.CanonicalRepo(strings.TrimSuffix(strings.Join(tail, "/"), ".git")); err != nil {
		return address{}, false
	}
	if slices.Contains([]string{"ssh", "git+ssh", "ssh+git", "git"}, u.Scheme) {
		a.host = strings.ToLower(u.Hostname())
		return a, len(prefix) == 0 && !strings.HasPrefix(a.host, "-")
	}
	a.base, err = registry.ParseURL(u.Scheme + "://" + u.Host + "/" + strings.Join(prefix, "/"))
	return a, err == nil
}

// on reports whether the address is on the server at instanceURL. The registry has no
// key for a separate SSH host, so one in the same domain counts if a person chose it.
func (a address) on(ctx context.Context, c Checkout, instanceURL string, chosen bool) bool {
	if a.host == "" {
		return a.base == instanceURL
	}
	u, _ := url.Parse(instanceURL) // the registry has checked it
	if a.host == u.Hostname() {
		return true
	}
	host := c.sshHost(ctx, a.host)
	return host == u.Hostname() || chosen && domain(host) == domain(u.Hostname())
}

func domain(host string) string {
	labels := strings.Split(host, ".")
	if net.ParseIP(host) != nil {
		return host
	}
	return strings.Join(labels[max(len(labels)-2, 0):], ".")
}

// sshHost resolves an alias of the user's SSH configuration. It makes no connection.
func (c Checkout) sshHost(ctx context.Context, alias string) string {
	cmd := exec.CommandContext(ctx, "ssh", "-G", "--", alias)
	cmd.Env = c.Resolver.Host.Environ
	settings, _ := cmd.Output() // without ssh there are no aliases
	for line := range strings.Lines(string(settings)) {
		if host, ok := strings.CutPrefix(line, "hostname "); ok {
			return strings.ToLower(strings.TrimSpace(host))
		}
	}
	return alias
}
