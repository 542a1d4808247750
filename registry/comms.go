package registry

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
)

// The keys of Topology.Comms. A key may also be "@site", which wins over RemoteRoute.
const (
	// LocalRoute leads to the seats of this site.
	LocalRoute = "local"
	// RemoteRoute leads to those of every other.
	RemoteRoute = "remote"
)

// The kinds of CommsRoute.
const (
	Tmux       = "tmux"
	FleetComms = "fleet-comms"
	Matrix     = "matrix"
	Native     = "native"
)

// CommsRoute names the transport for a class of addresses.
type CommsRoute struct {
	Kind string `json:"kind"`
	// URL is the repository of FleetComms, or the homeserver of Matrix.
	URL string `json:"url,omitzero"`
	// Room is the id or alias of the Matrix room that the sites share.
	Room string `json:"room,omitzero"`
	// Peers lists addresses to accept before their seats have shown themselves.
	Peers []string `json:"peers,omitzero"`
}

// CommsDir returns the folder of local mode's messages.
func (h Host) CommsDir() string { return path.Join(h.StateDir(), "comms") }

// PromptsPath returns the file that adds to what tmux panes look like when they are ready.
func (h Host) PromptsPath() string { return path.Join(h.ConfigDir(), "prompts.json") }

// checkComms checks the routes of t, and brings their URLs into canonical form.
func (h Host) checkComms(t Topology, check func(ok bool, key, rule string)) {
	for _, name := range slices.Sorted(maps.Keys(t.Comms)) {
		route, key := t.Comms[name], "comms."+name
		site, oneSite := strings.CutPrefix(name, "@")
		check(name == LocalRoute || name == RemoteRoute || oneSite && ValidInstanceName(site), key, `is no route; use "local", "remote" or "@" and a site's name`)
		check(!oneSite || site != t.Site, key, `names this site; use "local"`)
		check(t.Site != "" || name == LocalRoute && route.Kind != FleetComms, "site", "is required by "+key+"; give this site a name")
		var err error
		switch route.Kind {
		case Tmux, Native:
			check(name == LocalRoute, key+".kind", `must be "fleet-comms" or "matrix", which reach other sites`)
			check(route.URL == "", key+".url", "does not apply to "+route.Kind+"; remove it")
			check(route.Peers == nil, key+".peers", "does not apply to "+route.Kind+"; remove it")
		case FleetComms:
			route.URL, err = h.parseRepository(route.URL)
		case Matrix:
			route.URL, err = ParseURL(route.URL)
			check(strings.IndexAny(route.Room, "!#") == 0, key+".room", "must be a room's alias or id, such as #fleet:example.test")
		default:
			check(false, key+".kind", `must be "tmux", "fleet-comms", "matrix" or "native"`)
		}
		check(err == nil, key+".url", fmt.Sprint(err))
		check(route.Room == "" || route.Kind == Matrix, key+".room", "applies only to matrix; remove it")
		t.Comms[name] = route
	}
}

// parseRepository accepts what git takes for a remote, but for a relative path, a
// remote helper's command, and a URL that holds a secret.
func (h Host) parseRepository(text string) (string, error) {
	text = strings.TrimSpace(text)
	if dir, err := h.Expand(text); err == nil {
		return dir, nil
	}
	if !strings.Contains(text, ":") || strings.HasPrefix(text, "-") || strings.ContainsFunc(text, unicode.IsControl) ||
		strings.Contains(text, "::") && !strings.Contains(text, "[") {
		return "", errors.New("must be a git URL such as git@example.test:acme/comms.git, or an absolute path")
	}
	if u, err := url.Parse(text); err == nil {
		if _, hasPassword := u.User.Password(); hasPassword {
			return "", errors.New("must not hold a password; give it to a git credential helper")
		}
	}
	return text, nil
}
