package matrix

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// pageSize is how many events are asked for at once.
const pageSize = 100

func eventFilter() string {
	return fmt.Sprintf(`{"limit":%d,"types":[%q,%q,%q]}`, pageSize, messageEvent, ackEvent, seatEvent)
}

// cursor is how far one user has read the room.
type cursor struct {
	Room  string `json:"room"`
	Since string `json:"since"`
	// Last is the newest event that was read.
	Last string `json:"last"`
}

type timeline struct {
	Events  []event `json:"events"`
	Limited bool    `json:"limited"`
	Earlier string  `json:"prev_batch"`
}

type synced struct {
	Next  string `json:"next_batch"`
	Rooms struct {
		Join map[string]struct {
			Timeline timeline `json:"timeline"`
		} `json:"join"`
		Leave  map[string]struct{} `json:"leave"`
		Invite map[string]struct{} `json:"invite"`
	} `json:"rooms"`
}

func (s *synced) wellFormed() bool { return s.Next != "" }

// outside reports whether the user has been put out of a room since the cursor.
func (s *synced) outside(room string) bool {
	_, left := s.Rooms.Leave[room]
	_, invited := s.Rooms.Invite[room]
	_, joined := s.Rooms.Join[room]
	return (left || invited) && !joined
}

type page struct {
	Events  []event `json:"chunk"`
	Earlier string  `json:"end"`
}

func (p *page) wellFormed() bool { return p.Events != nil }

// sync returns the newest events after a cursor, and waits for some for up to wait.
func (c client) sync(ctx context.Context, at cursor, wait time.Duration) (out synced, err error) {
	const nothing = `{"not_types":["*"]}`
	query := url.Values{
		"filter": {fmt.Sprintf(`{"presence":%s,"account_data":%[1]s,"room":{"rooms":[%q],"timeline":%s,"state":%[1]s,"ephemeral":%[1]s,"account_data":%[1]s}}`,
			nothing, at.Room, eventFilter())},
		"timeout": {strconv.FormatInt(wait.Milliseconds(), 10)}, "set_presence": {"offline"},
	}
	if at.Since != "" {
		query.Set("since", at.Since)
	}
	err = c.get(ctx, "/sync", query, &out)
	return out, err
}

// after returns every event after a cursor, oldest first, and the cursor after them. A
// sync gives only the newest, so any gap before those is filled by paging back.
func (c client) after(ctx context.Context, at cursor) ([]event, cursor, error) {
	out, err := c.sync(ctx, at, 0)
	if out.outside(at.Room) { // or the room would merely look quiet
		if _, err = c.join(ctx, at.Room); err == nil {
			out, err = c.sync(ctx, at, 0)
		}
	}
	if err == nil && out.outside(at.Room) {
		err = envelope.Unavailable.New("matrix.no_room", "the room %s was joined again, but the homeserver does not show it yet; try again", at.Room).Retry()
	}
	if err != nil {
		return nil, at, err
	}
	recent := out.Rooms.Join[at.Room].Timeline
	events := recent.Events
	if recent.Limited {
		earlier, err := c.before(ctx, at, recent.Earlier)
		if err != nil {
			return nil, at, err
		}
		events = append(earlier, events...)
	}
	if at.Since = out.Next; len(events) > 0 {
		at.Last = events[len(events)-1].ID
	}
	return events, at, nil
}

// before returns the events between a cursor and a token, oldest first.
func (c client) before(ctx context.Context, at cursor, token string) (events []event, err error) {
	for token != "" {
		var out page
		query := url.Values{"dir": {"b"}, "from": {token}, "limit": {strconv.Itoa(pageSize)}, "filter": {eventFilter()}}
		if err := c.get(ctx, roomPath(at.Room)+"/messages", query, &out); err != nil {
			return nil, err
		}
		events = append(events, out.Events...)
		if out.Earlier == token || slices.ContainsFunc(out.Events, func(e event) bool { return e.ID == at.Last }) {
			break
		}
		token = out.Earlier
	}
	slices.Reverse(events)
	return events, nil
}
