package matrixtest

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// Room is a private room, as its owner sees it.
type Room struct {
	ID, Alias string

	t      testing.TB
	server *Server
	owner  redact.Secret
	guests []string
}

// reply has the fields of every reply that is read here.
type reply struct {
	User   string `json:"user_id"`
	Token  string `json:"access_token"`
	Room   string `json:"room_id"`
	Events []struct {
		Content jsontext.Value `json:"content"`
	} `json:"chunk"`
}

// NewRoom makes a room, and a user who owns it.
func (s *Server) NewRoom(t testing.TB) *Room {
	t.Helper()
	r, name := &Room{t: t, server: s}, "fleet-"+envelope.NewID()
	_, r.owner = r.Stranger()
	r.ID, r.Alias = r.call(http.MethodPost, "/createRoom", `{"preset": "private_chat", "room_alias_name": %q}`, name).Room, "#"+name+":localhost"
	return r
}

// Stranger makes a user who may not join.
func (r *Room) Stranger() (user string, token redact.Secret) {
	r.t.Helper()
	made := r.call(http.MethodPost, "/register", `{"username": "u%s", "password": %q, "auth": {"type": "m.login.dummy"}}`, envelope.NewID(), envelope.NewID())
	return made.User, redact.Secret(made.Token)
}

// Invite makes a user who is invited, but has not joined.
func (r *Room) Invite() redact.Secret {
	r.t.Helper()
	user, token := r.Stranger()
	r.guests = append(r.guests, user)
	r.Tell("invite", len(r.guests)-1)
	return token
}

// Tell does something, such as "kick" or "invite", to the user that the nth call of Invite made.
func (r *Room) Tell(verb string, n int) {
	r.t.Helper()
	r.call(http.MethodPost, r.path("/"+verb), `{"user_id": %q}`, r.guests[n])
}

// Post sends a message event with the given JSON content.
func (r *Room) Post(content string) {
	r.t.Helper()
	r.call(http.MethodPut, r.path("/send/m.room.message/"+envelope.NewID()), "%s", content)
}

// Messages returns the JSON content of the message events, newest first.
func (r *Room) Messages() (contents []string) {
	r.t.Helper()
	query := url.Values{"dir": {"b"}, "limit": {"1000"}, "filter": {`{"types": ["m.room.message"], "limit": 1000}`}}
	for _, event := range r.call(http.MethodGet, r.path("/messages?"+query.Encode()), "").Events {
		contents = append(contents, string(event.Content))
	}
	return contents
}

func (r *Room) path(rest string) string { return "/rooms/" + url.PathEscape(r.ID) + rest }

func (r *Room) call(method, path, format string, args ...any) (out reply) {
	r.t.Helper()
	request := httpx.Request{Method: method, URL: r.server.URL + "/_matrix/client/v3" + path, Body: fmt.Appendf(nil, format, args...), Header: http.Header{}}
	if path != "/register" {
		request.Header.Set("Authorization", "Bearer "+r.owner.Reveal())
	}
	res, err := r.server.http.Write(r.t.Context(), request)
	if err != nil || !res.OK() || json.Unmarshal(res.Body, &out) != nil {
		r.t.Fatalf("matrixtest: %s %s: %v %d %s", method, path, err, res.Status, res.Body)
	}
	return out
}
