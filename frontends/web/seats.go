package web

import (
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/agentlog"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/policy"
)

// fleet is the seats, and what is known of their doings.
type fleet struct {
	Seats    *reading[capability.List[identity.Seat]]
	sessions *reading[capability.List[seat.Session]]
	working  []*reading[capability.List[brain.Summary]]
}

func readFleet(v *visit, page capability.Page) *fleet {
	f := &fleet{Seats: read(v, identity.SeatList, page), sessions: read(v, seat.List, page)}
	for _, status := range []macp.Status{macp.Running, macp.Gated} {
		f.working = append(f.working, read(v, brain.TaskList, brain.ListInput{Status: string(status), Page: capability.Page{Limit: longestPage}}))
	}
	return f
}

// standing is a seat with its state.
type standing struct {
	identity.Seat
	// State is "disabled", "running" if it has a task or mosaicd runs a command in it, "exited" or "idle".
	State   string
	Session seat.Session
	Task    *brain.Summary
}

// All returns each seat's standing.
func (f *fleet) All() (all []standing) {
	for _, s := range f.Seats.Data.Items {
		all = append(all, f.Of(s))
	}
	return all
}

// Of returns one seat's.
func (f *fleet) Of(s identity.Seat) standing {
	out := standing{Seat: s, State: "idle"}
	if i := slices.IndexFunc(f.sessions.Data.Items, func(session seat.Session) bool { return session.Seat == s.Name }); i >= 0 {
		out.Session = f.sessions.Data.Items[i]
	}
	for _, tasks := range f.working {
		if i := slices.IndexFunc(tasks.Data.Items, func(t brain.Summary) bool { return t.Seat == s.Name }); i >= 0 {
			out.Task = &tasks.Data.Items[i]
		}
	}
	switch {
	case s.Disabled:
		out.State = "disabled"
	case out.Task != nil || out.Session.State == seat.Running:
		out.State = seat.Running
	case out.Session.State == seat.Exited:
		out.State = seat.Exited
	}
	return out
}

// lanes returns those that a form suggests.
func lanes() []string {
	return []string{policy.Implementer, policy.Reviewer, policy.Orchestrator, policy.Reader}
}

func loadSeats(v *visit) (*fleet, error) { return readFleet(v, v.page()), nil }

type oneSeat struct {
	Seat   identity.Seat
	Fleet  *fleet
	Output *reading[seat.Log]
	Inbox  *reading[capability.List[comms.Message]]
	Calls  *reading[capability.List[audit.Event]]
}

func loadSeat(v *visit) (s oneSeat, err error) {
	name, few := identity.SeatInput{Seat: v.r.PathValue("name")}, capability.Page{Limit: 10}
	s = oneSeat{
		Fleet:  readFleet(v, capability.Everything),
		Output: read(v, seat.Logs, seat.LogsInput{SeatInput: name}),
		Inbox:  read(v, comms.InboxView, comms.InboxInput{Address: comms.Address(name.Seat), Page: few}),
		Calls:  read(v, audit.EventList, audit.ListInput{Filter: audit.Filter{Seat: name.Seat}, Page: few}),
	}
	s.Seat, err = need(v, identity.SeatView, name)
	return s, err
}

type mail struct {
	Inbox capability.List[comms.Summary]
	seats *reading[capability.List[identity.Seat]]
}

func loadMessages(v *visit) (m mail, err error) {
	m.seats = read(v, identity.SeatList, capability.Page{Limit: longestPage})
	m.Inbox, err = need(v, comms.MessageList, comms.ListInput{Page: v.page()})
	return m, err
}

// Addresses returns those that a form suggests.
func (m mail) Addresses() []string { return seatNames(m.seats) }

func seatNames(seats *reading[capability.List[identity.Seat]]) (names []string) {
	for _, s := range seats.Data.Items {
		names = append(names, s.Name)
	}
	return names
}

func loadMessage(v *visit) (comms.Message, error) {
	return need(v, comms.MessageView, comms.IDInput{ID: v.r.PathValue("id")})
}

func loadLogs(v *visit) (*reading[capability.List[agentlog.Entry]], error) {
	return read(v, agentlog.Search, agentlog.SearchInput{Page: v.page()}, v.queried(agentlog.Search, "query", "level", "sessionId")), nil
}
