// Package integrity pins a tree of scripts by its content, and tells when it has
// changed. The pins are kept outside the tree, so that whoever can change the one cannot
// thereby change the other. Everything here runs on the seat.
package integrity

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// Trees reads the caller's trees and their pin files.
type Trees interface {
	// Locate returns in with absolute paths. It refuses a pin file that is in the tree,
	// or is reached through it.
	Locate(in TreeInput) (TreeInput, error)
	// Scan pins everything below dir, sorted by path. It follows no link.
	Scan(ctx context.Context, dir string) ([]Pin, error)
	// Read returns an error that is fs.ErrNotExist for a missing file.
	Read(path string) ([]byte, error)
	// Save replaces a file in one step.
	Save(path string, data []byte) error
}

// TreeInput names a tree and its pins.
type TreeInput struct {
	Dir  string `json:"dir" role:"argument,positional" validate:"required" help:"The tree"`
	Pins string `json:"pins" role:"argument" validate:"required" help:"The pin file, outside the tree"`
}

// Verified says how a tree compares with its pins.
type Verified struct {
	// Pinned counts the files, folders and links in the pin file.
	Pinned      int          `json:"pinned"`
	Matches     bool         `json:"matches"`
	Differences []Difference `json:"differences"`
}

// Check compares a tree with its pins. The error is nil exactly when they match.
func Check(ctx context.Context, trees Trees, in TreeInput) (Verified, error) {
	in, err := trees.Locate(in)
	if err != nil {
		return Verified{}, err
	}
	want, err := load(trees, in.Pins)
	if err != nil {
		return Verified{}, err
	}
	got, err := trees.Scan(ctx, in.Dir)
	if err != nil {
		return Verified{}, err
	}
	v := Verified{Pinned: len(want), Differences: Compare(want, got)}
	if v.Matches = len(v.Differences) == 0; v.Matches {
		return v, nil
	}
	return v, envelope.Failed.New(mismatchCode, "%s differs from its pins in %d places, such as %s, which is %s; review the changes, and then undo them or pin again",
		in.Dir, len(v.Differences), v.Differences[0].Path, v.Differences[0].Change).WithData()
}

const mismatchCode = "integrity.mismatch"

// onSeat completes a spec. A change here is safe to make again, and is for people: an
// agent must not accept its own edits, or switch the alarm off.
func onSeat(s capability.Spec) capability.Spec {
	if s.Effect == "" {
		s.Effect, s.Idempotency, s.NotATool = capability.BoundedMutation, capability.ProviderNative, true
	}
	s.Place, s.Access, s.Timeout = capability.OnSeat, policy.Anyone, time.Hour
	return s
}

// Verify checks a tree.
var Verify = capability.Define(onSeat(capability.Spec{
	ID: "integrity.verify", Summary: "Check a tree against its pins", Effect: capability.Read,
	Description: "The verdict is failed if anything was added, removed, changed or relinked.",
	Examples:    []string{"mosaic integrity verify ./scripts --pins /etc/mosaic/scripts.pins.json"},
}), Check)

// PinInput names a tree to accept.
type PinInput struct {
	TreeInput
	Force bool `json:"force" role:"argument" help:"Replace pins that the tree no longer matches"`
}

// PinTree accepts a tree as it is.
var PinTree = capability.Define(onSeat(capability.Spec{
	ID: "integrity.pin", Summary: "Record a tree's content in a pin file",
	Description: "Pins that the tree no longer matches are replaced only with --force. Either way the differences are listed.",
	Examples:    []string{"mosaic integrity pin ./scripts --pins /etc/mosaic/scripts.pins.json"},
}), func(ctx context.Context, trees Trees, in PinInput) (v Verified, err error) {
	if in.TreeInput, err = trees.Locate(in.TreeInput); err != nil {
		return v, err
	}
	pins, err := trees.Scan(ctx, in.Dir)
	if err != nil {
		return v, err
	}
	switch old, err := load(trees, in.Pins); {
	case err == nil:
		v.Pinned, v.Differences = len(old), Compare(old, pins)
	case envelope.CodeOf(err) != missingCode: // even with --force, since the path may be a slip
		return v, err
	}
	if len(v.Differences) > 0 && !in.Force {
		return v, envelope.Failed.New(mismatchCode, "the tree differs from %s in %d places; review them, and pass --force to accept them", in.Pins, len(v.Differences)).WithData()
	}
	if err := trees.Save(in.Pins, Encode(pins)); err != nil {
		return v, envelope.Failed.New("file.unwritable", "cannot write the pins: %w", err)
	}
	v.Pinned, v.Matches = len(pins), true
	return v, nil
})

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups: map[string]string{
		"integrity":       "Pin a tree of scripts, and verify it",
		"integrity timer": "Verify a tree periodically with systemd",
	},
	Capabilities: []capability.Entry{PinTree, Verify, Alert, TimerInstall, TimerRemove},
}
