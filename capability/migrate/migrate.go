// Package migrate leads a host off the legacy scripts in ~/.config/mosaic/tools: a census
// of their callers, a plan, shims for the time between, and removal with a way back.
// Everything here runs on the seat.
package migrate

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/unit"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// Machine is the caller's host, as the capabilities need it.
type Machine struct {
	// Name is the host's own name.
	Name string
	// Host has its home with every link resolved, as the paths of a census are.
	Host registry.Host
	// Program is the absolute path by which shims and units start mosaic.
	Program string
	Catalog capability.Catalog
	Files   Files
	Census  Surveyor
	Shims   Shims
	Tree    Tree
	// Systemd returns the user's units and manager, or the system's.
	Systemd func(system bool) (Units, unit.Manager)
}

// Files reads and writes the files that a caller names.
type Files interface {
	Abs(path string) string
	// Read returns an error that is fs.ErrNotExist for a missing file.
	Read(path string) ([]byte, error)
	// Save replaces a file in one step.
	Save(path string, data []byte) error
}

// Surveyor looks for references to the tree.
type Surveyor interface {
	// Survey plants, scans and removes the plants again. It reports what the detector
	// saw, plants included, and judges nothing.
	Survey(ctx context.Context, scope Scope) (Survey, error)
}

// Shims puts shims in the place of scripts. A script is a path below the tree.
type Shims interface {
	// Installed returns every shim in the tree, sorted.
	Installed(ctx context.Context) ([]Shim, error)
	// Install keeps the script's original, and replaces it with text. It does nothing,
	// and returns false, if there is no such script.
	Install(ctx context.Context, script string, text []byte) (bool, error)
	// Remove puts the original back.
	Remove(ctx context.Context, script string) error
	// Calls returns what the shims have counted.
	Calls() ([]Calls, error)
}

// Tree moves the legacy tree. A move that was cut short can be run again, or undone.
type Tree interface {
	// Archive moves out every file for which keep is false.
	Archive(ctx context.Context, keep func(path string) bool) (Archived, error)
	// Paths returns the path of each file and link in the tree.
	Paths(ctx context.Context) ([]string, error)
	// Needs returns each of paths that is not kept, and whose name a program among them has in a path.
	Needs(paths []string, program, kept func(path string) bool) []Need
	// Restore checks the archive, and moves its files back.
	Restore(ctx context.Context) (Restored, error)
	// Archived reports whether any file is in the archive.
	Archived() bool
}

// Units is one folder of unit files, with the record of what was rewritten there.
type Units interface {
	// Files returns every unit file and drop-in.
	Files() ([]UnitFile, error)
	// Changes returns what Record stored.
	Changes() ([]UnitChange, error)
	Record(UnitChange) error
	Forget(UnitChange) error
}

// onSeat completes the spec of a change that is safe to make again.
func onSeat(s capability.Spec) capability.Spec {
	if s.Effect == "" {
		s.Effect, s.Idempotency = capability.BoundedMutation, capability.ProviderNative
	}
	s.Place, s.Access, s.Timeout = capability.OnSeat, policy.Anyone, 6*time.Hour
	return s
}

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups: map[string]string{
		"migrate":        "Leave the legacy scripts",
		"migrate census": "Find the callers of the legacy scripts",
		"migrate shim":   "Lead old script paths into mosaic",
		"migrate unit":   "Move systemd units off the legacy scripts",
		"migrate legacy": "Remove the legacy scripts, or bring them back",
	},
	Capabilities: []capability.Entry{
		CensusRun, CensusMerge, CensusCheck, Plan, ShimInstall, ShimList, ShimRemove, UnitApply, UnitRevert, LegacyRemove, LegacyRestore,
	},
}
