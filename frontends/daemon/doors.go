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

	"github.com/mosaicstack/mosaic/frontends/httpapi"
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
}

// door is a listener with the rule for who comes through it.
type door struct {
	net.Listener
	identify func(peer net.Addr) (policy.Actor, error)
	// watched says that the door serves metrics, which are not for seats.
	watched bool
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

func (d *Daemon) openDoors(ctx context.Context, config Config) (err error) {
	calls, cancelReads := context.WithCancel(d.life)
	d.doors = &doors{server: &http.Server{
		Handler:     d.withSeatProxy(d.routes(), config),
		BaseContext: func(l net.Listener) context.Context { return context.WithValue(calls, doorKey{}, l) },
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			return context.WithValue(ctx, visitKey{}, visit{ctx.Value(doorKey{}).(*door), c.RemoteAddr()})
		},
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10, ErrorLog: slog.NewLogLogger(d.log.Handler(), slog.LevelWarn),
	}}
	d.onClose(func() error { return d.doors.drain(cancelReads) })
	if d.doors.operators, err = operatorsByUID(config.Operators); err != nil {
		return err
	}
	if config.Listen != "" {
		l, err := new(net.ListenConfig).Listen(ctx, "tcp", config.Listen)
		if err != nil {
			return fmt.Errorf("%w; choose another address with --listen, or --listen off", err)
		}
		d.Addr = l.Addr().String()
		d.serve(&door{l, nobody, true})
	}
	for _, seat := range d.seats.Seats() {
		l, err := socket.Listen(seat.Socket)
		if err != nil {
			return err
		}
		d.serve(d.seatDoor(l, seat))
	}
	// This one is last, so whoever waits for it finds the others open.
	l, err := socket.Listen(d.State.OperatorSocket())
	if err == nil {
		d.serve(&door{l, d.doors.operator, true})
	}
	return err
}

func (d *Daemon) serve(entrance *door) {
	entrance.Listener = netutil.LimitListener(entrance.Listener, maxConnections)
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
	return err
}

func (d *Daemon) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", d.Handler(func(r *http.Request) (policy.Actor, error) {
		v := visitOf(r)
		return v.identify(v.peer)
	}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", d.ready)
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if !visitOf(r).watched {
			http.NotFound(w, r)
			return
		}
		d.metrics.handler.ServeHTTP(w, r)
	})
	return mux
}

func (d *Daemon) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if err := d.db.Ready(ctx); err != nil {
		http.Error(w, "the database cannot be written", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
}

func nobody(net.Addr) (policy.Actor, error) {
	return policy.Actor{Kind: policy.Anonymous, Name: "tcp"}, httpapi.Unauthenticated("this port takes no anonymous calls; use the operator's or a seat's socket")
}
