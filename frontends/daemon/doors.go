package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/socket"
)

const (
	// maxConnections bounds each door by itself, so that one seat cannot crowd out another.
	maxConnections = 256
	// readGrace is how long reads and waits may go on once the daemon is stopping.
	readGrace = 2 * time.Second
	// drainTimeout is how long writes may.
	drainTimeout = 3 * time.Minute
)

// doors is the one HTTP server behind every socket and the TCP port.
type doors struct {
	server    *http.Server
	operators map[int]string // names by uid
	serving   sync.WaitGroup
	// creating makes a seat and its socket appear together.
	creating sync.Mutex
	// open holds the seats whose sockets are open.
	open map[string]bool
}

// door is a listener with the rule for who comes through it. The TCP port has no such
// rule: there each request brings a token.
type door struct {
	net.Listener
	identify func(peer net.Addr) (policy.Actor, error)
}

// visit is a connection with its door.
type visit struct {
	*door
	peer net.Addr
}

type (
	doorKey  struct{}
	visitKey struct{}
)

func visitOf(r *http.Request) visit { return r.Context().Value(visitKey{}).(visit) }

// newDoors returns a server whose requests end with calls.
func newDoors(calls context.Context, handler http.Handler, log *slog.Logger) *doors {
	return &doors{open: map[string]bool{}, server: &http.Server{
		Handler:     handler,
		BaseContext: func(l net.Listener) context.Context { return context.WithValue(calls, doorKey{}, l) },
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			return context.WithValue(ctx, visitKey{}, visit{ctx.Value(doorKey{}).(*door), c.RemoteAddr()})
		},
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}}
}

func (d *Daemon) openDoors(port net.Listener) error {
	handler, err := d.routes()
	if err != nil {
		return err
	}
	if d.tracer != nil {
		handler = d.tracer.Handler(handler)
	}
	d.doors = newDoors(d.calls, handler, d.log)
	d.onClose(func() error { return d.doors.drain(d.endCalls) })
	if d.doors.operators, err = operatorsByUID(d.config.Operators); err != nil {
		return err
	}
	if port != nil {
		d.serve(&door{Listener: port})
	}
	for _, seat := range d.seats.Seats() {
		if err := d.openSeat(seat); err != nil {
			return err
		}
	}
	// This one is last, so whoever waits for it finds the others open.
	l, err := socket.Listen(d.State.OperatorSocket())
	if err == nil {
		d.serve(&door{netutil.LimitListener(l, maxConnections), d.doors.operator})
	}
	return err
}

func (d *Daemon) serve(entrance *door) {
	d.doors.serving.Go(func() {
		if err := d.doors.server.Serve(entrance); !errors.Is(err, http.ErrServerClosed) {
			d.log.Error("a listener failed", "address", entrance.Addr().String(), "error", err)
		}
	})
}

func (ds *doors) drain(cancelReads context.CancelFunc) error {
	defer cancelReads()
	defer time.AfterFunc(readGrace, cancelReads).Stop()
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	err := ds.server.Shutdown(ctx)
	ds.serving.Wait()
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("calls were still under way after %s; start mosaicd again, and it reads their writes back", drainTimeout)
	}
	return err
}
