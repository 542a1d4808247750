// Package launch runs the built mosaicd in a throwaway folder, for the demo, the
// end-to-end tests and the benchmark.
package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/secret"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/mosaic"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/socket"
)

// Daemon is a mosaicd that can be started and stopped any number of times.
type Daemon struct {
	State daemon.State
	// Operator is the home of the daemon and of its operator.
	Operator registry.Host
	// LogPath is the file that gets the daemon's log.
	LogPath string
	// Launcher, if set, is a command that becomes mosaicd, such as prlimit.
	Launcher []string
	// Process is the last one started.
	Process *os.Process

	dir, forgeURL string
	exited        chan error
}

// New prepares a daemon in dir, with the forge at forgeURL as its instance "home".
func New(dir, forgeURL string) (d *Daemon, err error) {
	d = &Daemon{State: daemon.State(filepath.Join(dir, "state")), LogPath: filepath.Join(dir, "log"), dir: dir, forgeURL: forgeURL}
	d.Operator, err = d.home("operator", d.State.OperatorSocket())
	return d, err
}

// SeatHost makes a home whose topology names a seat's socket.
func (d *Daemon) SeatHost(seat string) (registry.Host, error) {
	return d.home("seat-"+seat, d.State.SeatSocket(seat))
}

func (d *Daemon) home(name, socket string) (registry.Host, error) {
	host := registry.HostFrom([]string{"HOME=" + filepath.Join(d.dir, name), "PATH=" + os.Getenv("PATH")})
	return host, errors.Join(
		os.MkdirAll(host.ConfigDir(), 0o755),
		os.WriteFile(host.ConfigPath(), fmt.Appendf(nil, `{"instances": {"gitea": {"home": {"url": %q}}}}`, d.forgeURL), 0o644),
		os.WriteFile(host.UserTopologyPath(), fmt.Appendf(nil, `{"schemaVersion": 1, "mode": "broker", "broker": {"socket": %q}}`, socket), 0o644),
	)
}

// Start runs the mosaicd on PATH with more flags, and waits until it takes calls.
func (d *Daemon) Start(ctx context.Context, flags ...string) error {
	log, err := os.OpenFile(d.LogPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	args := slices.Concat(d.Launcher, []string{"mosaicd", "serve", "--state", string(d.State), "--listen", "off"}, flags)
	cmd := exec.CommandContext(context.WithoutCancel(ctx), args[0], args[1:]...)
	out, err := os.Create(d.LogPath + ".out")
	if err != nil {
		return err
	}
	defer out.Close()
	cmd.Env, cmd.Stdout, cmd.Stderr = d.Operator.Environ, out, log
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	d.Process, d.exited = cmd.Process, exited
	go func() { exited <- cmd.Wait(); close(exited) }()
	for {
		if conn, err := socket.Dialer(d.State.OperatorSocket())(ctx, "", ""); err == nil {
			return conn.Close()
		}
		select {
		case err := <-exited:
			text, _ := os.ReadFile(d.LogPath)
			return fmt.Errorf("mosaicd did not start: %w: %s", err, text)
		case <-ctx.Done():
			return errors.Join(ctx.Err(), d.Signal(syscall.SIGKILL))
		case <-time.After(2 * time.Millisecond):
		}
	}
}

// URL waits until the daemon has logged where its gateway is, and returns that.
func (d *Daemon) URL() string {
	for range 1000 {
		log, _ := os.ReadFile(d.LogPath)
		if found := regexp.MustCompile(`"url":"([^"]+)"`).FindAllSubmatch(log, -1); found != nil {
			return string(found[len(found)-1][1])
		}
		time.Sleep(10 * time.Millisecond)
	}
	return ""
}

// Signal signals the daemon, and returns how it ended.
func (d *Daemon) Signal(signal os.Signal) error {
	_ = d.Process.Signal(signal) // it may have ended already
	return <-d.exited
}

// Stop lets the daemon drain.
func (d *Daemon) Stop() error { return d.Signal(syscall.SIGTERM) }

// Client returns a client that calls from a home.
func Client(ctx context.Context, host registry.Host) *mosaic.Client {
	client, _ := mosaic.Open(ctx, mosaic.WithHost(host)) // only other options can be wrong
	return client
}

// Provision gives a running daemon a shared token for its forge, a policy, and seats
// in the implementer lane.
func (d *Daemon) Provision(ctx context.Context, token redact.Secret, doc policy.Document, seats ...string) error {
	operator := Client(ctx, d.Operator)
	defer operator.Close()
	_, err := secret.Set.Call(ctx, operator, secret.SetInput{NameInput: secret.NameInput{Name: "gitea-home"}, URL: d.forgeURL, Secret: token})
	if err == nil {
		_, err = policies.Apply.Call(ctx, operator, policies.ApplyInput{Document: doc})
	}
	for i := 0; i < len(seats) && err == nil; i++ {
		in := identity.LaneInput{SeatInput: identity.SeatInput{Seat: seats[i]}, Lane: policy.Implementer}
		_, err = identity.SeatCreate.Call(ctx, operator, identity.CreateInput{LaneInput: in})
	}
	return err
}
