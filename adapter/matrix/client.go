package matrix

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// reach is how long the homeserver gets to answer one request.
const reach = 20 * time.Second

// client is one user of a homeserver.
type client struct {
	http  *httpx.Client
	url   string
	token redact.Secret
}

// shaped is a decoded reply that can tell whether it is the real thing.
type shaped interface{ wellFormed() bool }

func (c client) request(method, path string, body []byte) httpx.Request {
	return httpx.Request{Method: method, URL: c.url + "/_matrix/client/v3" + path, Body: body, Header: http.Header{
		"Authorization": {"Bearer " + c.token.Reveal()},
		"Content-Type":  {"application/json"},
		"User-Agent":    {"mosaic"},
	}}
}

func (c client) get(ctx context.Context, path string, query url.Values, out shaped) error {
	return c.read(ctx, c.request(http.MethodGet, path+"?"+query.Encode(), nil), out)
}

// read makes a request that is safe to repeat.
func (c client) read(ctx context.Context, r httpx.Request, out shaped) error {
	ctx, cancel := context.WithTimeout(ctx, reach)
	defer cancel()
	reply, err := c.http.Read(ctx, r)
	return decode(reply, err, false, out)
}

type joined struct {
	RoomID string `json:"room_id"`
}

func (j *joined) wellFormed() bool { return j.RoomID != "" }

// join returns the id of a room, and joins it if need be.
func (c client) join(ctx context.Context, room string) (string, error) {
	var out joined
	err := c.read(ctx, c.request(http.MethodPost, "/join/"+url.PathEscape(room), []byte("{}")), &out)
	if envelope.StatusOf(err) == envelope.Failed {
		err = envelope.Unavailable.New("matrix.no_room", "cannot join the room %s; check that it exists, and that the token's user is invited", room).Quoting(envelope.Classify(err, "").Quote)
	}
	return out.RoomID, err
}

type sent struct {
	EventID string `json:"event_id"`
}

func (s *sent) wellFormed() bool { return s.EventID != "" }

// send sends one event, once. The transaction id is required, but is not relied on: a
// homeserver may forget it when it restarts.
func (c client) send(ctx context.Context, room, kind string, event content) (id string, err error) {
	body, err := json.Marshal(event)
	if err != nil {
		return "", envelope.Invalid.New("input.invalid", "the message is not valid UTF-8; save it as UTF-8")
	}
	request := c.request(http.MethodPut, roomPath(room)+"/send/"+kind+"/"+envelope.NewID(), body)
	for {
		attempt, cancel := context.WithTimeout(ctx, reach)
		reply, err := c.http.Write(attempt, request)
		if cancel(); err != nil || !waitedOut(ctx, reply) {
			var out sent
			err = decode(reply, err, true, &out)
			return out.EventID, err
		}
	}
}

// waitedOut sits out the homeserver's own limit on the rate of events, if the call has the
// time. The event was not taken, and the parts of one long message can exceed that limit.
func waitedOut(ctx context.Context, reply httpx.Reply) bool {
	var limit struct {
		Code  string `json:"errcode"`
		Pause int64  `json:"retry_after_ms"`
	}
	if reply.Status != http.StatusTooManyRequests || json.Unmarshal(reply.Body, &limit) != nil || limit.Code != "M_LIMIT_EXCEEDED" {
		return false
	}
	seconds, _ := strconv.ParseInt(reply.Header.Get("Retry-After"), 10, 32) // the newer way to say it
	pause := max(time.Duration(cmp.Or(limit.Pause, seconds*1000, 1000))*time.Millisecond, 10*time.Millisecond)
	deadline, _ := ctx.Deadline()
	return time.Until(deadline) > pause+time.Second && capability.Pause(ctx, pause)
}

func roomPath(room string) string { return "/rooms/" + url.PathEscape(room) }

// lenient lets one user's odd event cost nobody the rest of a reply.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func decode(reply httpx.Reply, err error, write bool, out shaped) error {
	switch {
	case err != nil:
		return err
	case !reply.OK():
		var refusal struct {
			Code string `json:"errcode"`
		}
		_ = json.Unmarshal(reply.Body, &refusal) // a proxy's page has no code
		return reply.Refusal(write).Quoting(refusal.Code)
	case json.Unmarshal(reply.Body, out, lenient) != nil || !out.wellFormed():
		return httpx.Malformed(write)
	}
	return nil
}
