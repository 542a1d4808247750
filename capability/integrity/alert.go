package integrity

import (
	"context"
	"fmt"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/unit"
	"github.com/mosaicstack/mosaic/registry"
)

// maxListed is how many differences an alert names.
const maxListed = 50

// Watch is what it takes to verify a tree unattended.
type Watch struct {
	Trees Trees
	// Comms sends the alerts, as the caller's own commands would.
	Comms capability.Invoker
	// Machine is the host's name, and Program the absolute path of mosaic.
	Machine, Program string
	Host             registry.Host
	Manager          unit.Manager
	// Remove deletes a file, if it exists.
	Remove func(path string) error
}

// AlertInput names a tree, and who is to know when it changes.
type AlertInput struct {
	TreeInput
	To comms.Address `json:"to" role:"argument" validate:"required" help:"The person to alert: seat, or seat@site"`
}

// Alert verifies a tree, and tells a person unless it matches.
var Alert = capability.Define(onSeat(capability.Spec{
	ID: "integrity.alert", Summary: "Check a tree, and send a message unless it matches its pins",
	Description: "It is what the timer runs. Pins that are missing or cannot be read raise the alert too.",
	Examples:    []string{"mosaic integrity alert ./scripts --pins /etc/mosaic/scripts.pins.json --to operator"},
}), func(ctx context.Context, w Watch, in AlertInput) (Verified, error) {
	v, err := Check(ctx, w.Trees, in.TreeInput)
	if err == nil {
		return v, nil
	}
	if sent, sendErr := comms.MessageSend.Call(ctx, w.Comms, w.message(in, v, err)); sendErr != nil {
		capability.Current(ctx).Note("integrity.unalerted", "the alert to %s is not confirmed: %s", in.To, envelope.Classify(sendErr, "").Message)
	} else {
		capability.Current(ctx).Note("integrity.alerted", "the alert to %s is %s", in.To, sent.Data.Delivery)
	}
	return v, err
})

func (w Watch) message(in AlertInput, v Verified, problem error) comms.SendInput {
	body := fmt.Sprintf("The integrity check on %s did not pass: %s\n", w.Machine, envelope.Classify(problem, "").Message)
	for _, d := range v.Differences[:min(len(v.Differences), maxListed)] {
		body += fmt.Sprintf("\n%s %q", d.Change, d.Path)
	}
	return comms.SendInput{Address: in.To, Subject: "Integrity alert from " + w.Machine, Body: capability.Private(body)}
}
