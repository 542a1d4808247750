package integrity

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/unit"
	"github.com/mosaicstack/mosaic/registry"
)

// unitHead starts each generated unit, and so tells it from a user's own.
const unitHead = "# Written by `mosaic integrity timer install`, format 1. Edits are lost when it runs again.\n"

// NameInput names a timer.
type NameInput struct {
	Name string `json:"name" role:"argument" default:"tools" validate:"max=64" help:"Tells this timer from those of other trees"`
}

// Canonicalize implements capability.Canonicalizer.
func (in *NameInput) Canonicalize() error {
	if !registry.ValidInstanceName(in.Name) {
		return capability.Field{Name: "name"}.Invalid("must be " + registry.InstanceNameRule)
	}
	return nil
}

// TimerInput describes a periodic check.
type TimerInput struct {
	AlertInput
	NameInput
	Every time.Duration `json:"every" role:"argument" default:"1h" validate:"min=1m" help:"Time between checks"`
}

// Timer names the units of a periodic check.
type Timer struct {
	Service string `json:"service"`
	Timer   string `json:"timer"`
}

func (w Watch) timer(in NameInput) Timer {
	stem := path.Join(w.Host.UserUnitsDir(), "mosaic-integrity-"+in.Name)
	return Timer{stem + ".service", stem + ".timer"}
}

// TimerInstall sets up a periodic check.
var TimerInstall = capability.Define(onSeat(capability.Spec{
	ID: "integrity.timer.install", Summary: "Write and start a systemd timer that checks a tree and alerts a person",
	Description: "The tree must match its pins now, and the address must be one that a message can be sent to.",
	Examples:    []string{"mosaic integrity timer install ./scripts --pins /etc/mosaic/scripts.pins.json --to operator --every 15m"},
}), func(ctx context.Context, w Watch, in TimerInput) (_ Timer, err error) {
	t := w.timer(in.NameInput)
	if in.TreeInput, err = w.Trees.Locate(in.TreeInput); err == nil {
		err = w.ready(ctx, in.AlertInput, t)
	}
	if err != nil {
		return t, err
	}
	if err = errors.Join(w.Trees.Save(t.Service, w.service(in)), w.Trees.Save(t.Timer, timerUnit(in))); err != nil {
		return t, envelope.Failed.New("file.unwritable", "cannot write the units: %w", err)
	}
	if err = w.Manager.Verify(ctx, t.Service, t.Timer); err == nil {
		err = w.Manager.Reload(ctx)
	}
	if err == nil {
		err = w.Manager.Do(ctx, unit.Enable, path.Base(t.Timer))
	}
	if err != nil {
		return t, envelope.Failed.New("timer.not_started", "the units are written, but nothing checks the tree yet: %s; run this again where your systemd runs", envelope.Classify(err, "").Message).WithData()
	}
	return t, nil
})

// ready refuses a timer that would alert at once, or could never.
func (w Watch) ready(ctx context.Context, in AlertInput, t Timer) error {
	if _, err := w.ours(t); err != nil {
		return err
	}
	if _, err := Check(ctx, w.Trees, in.TreeInput); err != nil {
		return envelope.Classify(err, envelope.Failed).WithoutData()
	}
	_, err := comms.MessageSend.Call(ctx, w.Comms, comms.SendInput{Address: in.To, Body: "A trial."}, capability.WithDryRun())
	return err
}

// ours reports whether either unit exists, and refuses one that a user wrote.
func (w Watch) ours(t Timer) (exists bool, err error) {
	for _, file := range []string{t.Service, t.Timer} {
		switch text, err := w.Trees.Read(file); {
		case errors.Is(err, fs.ErrNotExist):
		case !bytes.HasPrefix(text, []byte(unitHead)):
			return true, envelope.Invalid.New("timer.foreign", "mosaic did not write %s, and leaves it as it is; choose another --name", file).At("name")
		default:
			exists = true
		}
	}
	return exists, nil
}

func (w Watch) service(in TimerInput) []byte {
	text := fmt.Appendf(nil, "%s[Unit]\nDescription=Check the %s tree against its pins\n\n[Service]\nType=oneshot\n", unitHead, in.Name)
	// The alert is sent as the trial was: by the same seat, and with the same programs.
	for _, name := range []string{"PATH", "MOSAIC_SEAT", "MOSAIC_LANE"} {
		if value := w.Host.Getenv(name); value != "" {
			text = fmt.Appendf(text, "Environment=%s\n", unit.Join(name+"="+strings.ReplaceAll(value, "%", "%%")))
		}
	}
	return fmt.Appendf(text, "ExecStart=%s\n", unit.Command(w.Program,
		"integrity", "alert", unit.Literal(in.Dir), "--pins", unit.Literal(in.Pins), "--to", string(in.To)))
}

func timerUnit(in TimerInput) []byte {
	return fmt.Appendf(nil, "%s[Unit]\nDescription=Check the %s tree periodically\n\n[Timer]\nOnActiveSec=1min\nOnUnitInactiveSec=%ds\n\n[Install]\nWantedBy=timers.target\n",
		unitHead, in.Name, int(in.Every.Seconds()))
}

// TimerRemove ends a periodic check.
var TimerRemove = capability.Define(onSeat(capability.Spec{
	ID: "integrity.timer.remove", Summary: "Stop a timer, and delete its units", Examples: []string{"mosaic integrity timer remove"},
}), func(ctx context.Context, w Watch, in NameInput) (Timer, error) {
	t := w.timer(in)
	exists, err := w.ours(t)
	if err == nil && !exists {
		err = envelope.Failed.New("timer.not_found", "there is no %s; check --name", t.Timer)
	}
	if err == nil {
		err = w.Manager.Do(ctx, unit.Disable, path.Base(t.Timer))
	}
	if err != nil {
		return t, err
	}
	if err := errors.Join(w.Remove(t.Service), w.Remove(t.Timer)); err != nil {
		return t, envelope.Failed.New("file.unwritable", "the timer is stopped, but: %w", err)
	}
	return t, w.Manager.Reload(ctx)
})
