package tmux

import (
	"os"

	"github.com/mosaicstack/mosaic/capability/comms"
)

// Terminals knows the seats that have a tmux server of their own.
type Terminals interface {
	// Started returns the seats whose socket exists.
	Started() []string
	// Terminal returns where a seat's socket is, if the seat is started.
	Terminal(seat string) string
}

func (t *Transport) started() (seats []comms.Address) {
	if t.Terminals == nil {
		return nil
	}
	for _, name := range t.Terminals.Started() {
		if comms.ValidSeat(name) && comms.Address(name) != comms.Operator {
			seats = append(seats, comms.Address(name))
		}
	}
	return seats
}

// serverOf returns a seat's own server if it is started, and otherwise the shared one.
func (t *Transport) serverOf(seat comms.Address) Server {
	if t.Terminals != nil && seat != comms.Operator {
		path := t.Terminals.Terminal(string(seat))
		if _, err := os.Stat(path); err == nil {
			return Server{Path: path, Environ: t.Server.Environ}
		}
	}
	return t.Server
}
