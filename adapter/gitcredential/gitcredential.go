// Package gitcredential answers git's requests for credentials, in the format of
// git-credential(1), with the acting seat's own token.
package gitcredential

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/adapter/credfile"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// maxRequest bounds what git may send.
const maxRequest = 1 << 20

// request is the attributes of git's that choose an instance.
type request struct{ protocol, host, path string }

// Get reads one request and answers it. For anything but a registered instance's exact
// origin it writes nothing, so that git asks its next helper.
func Get(ctx context.Context, resolver *registry.Resolver, in io.Reader, out io.Writer) error {
	req, err := read(in)
	if err != nil {
		return err
	}
	reg, err := resolver.Registry()
	if err != nil {
		return err
	}
	instances := req.among(reg.Gitea)
	if len(instances) == 0 {
		return nil
	}
	topology, err := resolver.Topology()
	switch {
	case err != nil:
		return err
	case topology.Mode != registry.Local:
		return envelope.Denied.New("mode.local_only", "in broker mode no token is handed to git; fetch and push from a seat, with `mosaic seat run`")
	case len(instances) > 1:
		return envelope.Invalid.New("instance.ambiguous", "the instances %s and %s share this origin; if their paths differ, set git's credential.useHttpPath", instances[0].Name, instances[1].Name)
	}
	i := instances[0]
	endpoint := capability.Endpoint{Name: i.CredentialName(), URL: i.URL.Value, Overridden: i.Overridden()}
	token, err := credfile.Source{Host: resolver.Host}.Resolve(ctx, policy.Actor{}, endpoint)
	if err == nil { // Gitea knows the user by the token, whatever the name
		_, err = fmt.Fprintf(out, "username=mosaic\npassword=%s\n", token.Reveal())
	}
	return err
}

func read(in io.Reader) (req request, err error) {
	lines := bufio.NewScanner(io.LimitReader(in, maxRequest))
	for lines.Scan() && lines.Text() != "" {
		switch key, value, _ := strings.Cut(lines.Text(), "="); key {
		case "protocol":
			req.protocol = value
		case "host":
			req.host = value
		case "path":
			req.path = value
		}
	}
	if lines.Err() != nil {
		return req, envelope.Invalid.New("input.invalid", "cannot read git's request: %w", lines.Err())
	}
	return req, nil
}

// among returns the instances that the request is for.
func (req request) among(instances []registry.Instance) []registry.Instance {
	origin, err := registry.ParseURL(req.protocol + "://" + req.host)
	if err != nil || strings.ContainsAny(req.protocol, ":/") || strings.ContainsAny(req.host, "/?# \t\r") {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(instances), func(i registry.Instance) bool {
		return registry.Origin(i.URL.Value) != origin || req.path != "" && !strings.HasPrefix(origin+"/"+req.path, i.URL.Value+"/")
	})
}
