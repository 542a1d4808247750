package web

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/discovery"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/httpapi"
	"github.com/mosaicstack/mosaic/policy"
)

// Viewer is who looks at a page. It decides only what is offered: the engine decides what is allowed.
type Viewer struct {
	User  account.User
	Admin bool

	allowed map[string]bool
	// names holds the users' names by actor: all of them, for an admin.
	names map[string]string
	until time.Time
}

// viewerLife is how long the navigation may lag behind a new grant.
const viewerLife = 30 * time.Second

// viewers holds the *Viewer of each policy.Actor, so that not every page puts three more calls in the trail.
type viewers = sync.Map

// May reports whether the viewer could call a capability on some target.
func (v *Viewer) May(id string) bool { return v != nil && (v.Admin || v.allowed[id]) }

// Who returns an actor as people know it.
func (v *Viewer) Who(actor string) string {
	if name := v.names[actor]; name != "" {
		return name
	}
	return strings.TrimPrefix(actor, string(policy.Seat)+":")
}

func (v *visit) identify() error {
	actor, err := v.auth.Door.Identify(v.r)
	if err != nil {
		return err
	}
	if actor.Kind != policy.User {
		return httpapi.Unauthenticated("the dashboard is for people who have signed in")
	}
	if known, ok := v.viewers.Load(actor); ok && time.Now().Before(known.(*Viewer).until) {
		v.Viewer = known.(*Viewer)
		return nil
	}
	if v.Viewer, err = v.meet(actor); err == nil {
		v.viewers.Store(actor, v.Viewer)
	}
	return err
}

func (v *visit) meet(actor policy.Actor) (*Viewer, error) {
	v.Viewer = &Viewer{Admin: actor.Administers()}
	users, allowed := readIfAllowed(v, account.UserList, capability.Page{Limit: longestPage}), read(v, discovery.List, discovery.ListInput{})
	in, err := need(v, account.SessionView, account.TokenInput{Token: v.auth.Token(v.r)})
	if v.reads.Wait(); err != nil {
		return nil, err
	}
	viewer := &Viewer{in.User, v.Admin, map[string]bool{}, map[string]string{actor.String(): in.User.Name}, time.Now().Add(viewerLife)}
	for _, c := range allowed.Data.Items {
		viewer.allowed[c.ID] = true
	}
	for i := 0; users != nil && i < len(users.Data.Items); i++ {
		viewer.names[users.Data.Items[i].Actor().String()] = users.Data.Items[i].Name
	}
	if v.r.Header.Get("Authorization") == "" { // the cookie lasts as long as its session does by now
		in.Token = v.auth.Token(v.r).Reveal()
		v.auth.Remember(v.w, in)
	}
	return viewer, nil
}

// turnAway leads a stranger who opens a page to sign in, and tells a script why it gets nothing.
func (v *visit) turnAway(err error) {
	switch {
	case envelope.CodeOf(err) != envelope.CodeUnauthenticated:
		v.fail(err)
	case v.scripted() || v.r.Header.Get("Accept") == eventStream:
		http.Error(v.w, "You are signed out. Sign in again in another tab, and then try again here.", http.StatusUnauthorized)
	case v.r.URL.Path == "/" || v.r.Method != http.MethodGet:
		v.redirect("/sign-in", "")
	default:
		v.redirect("/sign-in?next="+url.QueryEscape(v.r.URL.RequestURI()), "")
	}
}

// link is an entry of the navigation, or a tab.
type link struct {
	Label, Path, Icon string
	Current           bool
	// needs is a capability without which it is not shown, and also lists further paths that belong to it.
	needs, also string
}

var menus = map[string][]link{
	"main": {
		{Label: "Overview", Path: "/", Icon: "overview", also: "/welcome"},
		{Label: "Approvals", Path: "/approvals", Icon: "approvals", needs: "approval.request.list"},
		{Label: "Missions", Path: "/missions", Icon: "missions", needs: "coord.mission.list", also: "/projects /tasks"},
		{Label: "Chat", Path: "/chat", Icon: "chat", needs: "chat.message.send"},
		{Label: "Forge", Path: "/forge", Icon: "forge", needs: "git.issue.list"},
		{Label: "Seats", Path: "/seats", Icon: "seats", needs: "identity.seat.list", also: "/messages /logs"},
		{Label: "Audit", Path: "/audit", Icon: "audit", needs: "audit.event.list"},
		{Label: "Policy", Path: "/policy", Icon: "policy", needs: "policy.show"},
		{Label: "Settings", Path: "/settings", Icon: "settings"},
	},
	"work":   {{Label: "Missions", Path: "/missions"}, {Label: "Tasks", Path: "/tasks"}, {Label: "Projects", Path: "/projects"}},
	"fleet":  {{Label: "Seats", Path: "/seats", needs: "identity.seat.list"}, {Label: "Messages", Path: "/messages", needs: "comms.message.list"}, {Label: "Logs", Path: "/logs"}},
	"policy": {{Label: "Edit", Path: "/policy"}, {Label: "Explain", Path: "/policy/explain"}, {Label: "History", Path: "/policy/history"}},
	"settings": {
		{Label: "Preferences", Path: "/settings"},
		{Label: "Memory", Path: "/settings/memory", needs: "memory.insight.list"},
		{Label: "Providers", Path: "/settings/providers", needs: "agent.provider.list"},
		{Label: "Skills", Path: "/settings/skills", needs: "agent.skill.list"},
		{Label: "MCP servers", Path: "/settings/servers", needs: "mcp.server.list"},
		{Label: "Users", Path: "/settings/users", needs: "admin.user.list"},
		{Label: "Health", Path: "/settings/health", needs: "admin.health.view"},
	},
}

// Menu returns the entries of a menu that the viewer may use.
func (v *visit) Menu(name string) []link { return v.offer(menus[name]) }

// offer marks the last of the links that the page lies under.
func (v *visit) offer(all []link) (links []link) {
	current := -1
	for _, l := range all {
		if l.needs != "" && !v.May(l.needs) {
			continue
		}
		for _, path := range append(strings.Fields(l.also), l.Path) {
			if strings.HasPrefix(v.r.URL.Path+"/", path+"/") {
				current = len(links)
			}
		}
		links = append(links, l)
	}
	if current >= 0 {
		links[current].Current = true
	}
	return links
}
