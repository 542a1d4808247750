// Package install lays down the framework's files from the binary, by a manifest, and
// takes them back to the release before. It never overwrites a file that a user owns.
package install

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/persona"
	"github.com/mosaicstack/mosaic/capability/skill"
	"github.com/mosaicstack/mosaic/policy"
)

// Layout is the framework's files in the configuration folder. Each change takes effect
// for all files at one instant, and a process that dies leaves the old set or the new.
type Layout interface {
	// Apply makes a release the current one, and keeps the one before.
	Apply(ctx context.Context, release Release) (Changes, error)
	// Rollback makes the one before current again.
	Rollback(ctx context.Context) (Changes, error)
	// Inspect changes nothing.
	Inspect() (Condition, error)
}

// Changes says what a change of release did, by paths below the configuration folder.
type Changes struct {
	// Version is that of the mosaic that shipped the files now in place.
	Version string   `json:"version"`
	Written []string `json:"written"`
	Removed []string `json:"removed"`
	// Kept has the paths at which the user's own file, or edit, stays.
	Kept []string `json:"kept"`
}

// Condition is how an installation stands.
type Condition struct {
	// Manifest is nil if nothing is installed.
	Manifest *Manifest
	// Unfinished says that a change was cut short. The files work, and the next change tidies up.
	Unfinished    bool
	Missing, Kept []string
}

// Installer is what an install needs.
type Installer struct {
	Layout Layout
	// Release is this binary's.
	Release Release
	Shelf   persona.Shelf
	// Invoker makes calls as the caller's own commands would.
	Invoker capability.Invoker
}

// Installed says what an install, an update or a rollback did.
type Installed struct {
	Changes
	// Skills names those that Claude Code now has.
	Skills []string `json:"skills"`
}

// Install lays down this binary's release and any missing document, and syncs skills.
func (i Installer) Install(ctx context.Context) (Installed, error) {
	changes, err := i.Layout.Apply(ctx, i.Release)
	if err == nil {
		err = persona.Seed(ctx, i.Shelf, false)
	}
	if err != nil {
		return Installed{}, err
	}
	return i.finish(ctx, changes), nil
}

// finish syncs skills. The files are in place whatever comes of that, so it only notes a failure.
func (i Installer) finish(ctx context.Context, changes Changes) Installed {
	call, done := capability.Current(ctx), Installed{Changes: changes}
	for _, name := range changes.Kept {
		call.Note("install.kept", "%s is yours, and stays; to have mosaic's, move it away and run `mosaic update`", name)
	}
	res, err := skill.Sync.Call(ctx, i.Invoker, capability.None{})
	if call.Add(res.Diagnostics...); err != nil {
		call.Note("install.unsynced", "the files are in place, but the skills are not all linked; correct that, and run `mosaic skill sync`")
	}
	for _, s := range res.Data.Items {
		if s.State == skill.Registered {
			done.Skills = append(done.Skills, s.Name)
		}
	}
	return done
}

func spec(id, summary, description string) capability.Spec {
	return capability.Spec{
		ID: id, Summary: summary, Examples: []string{"mosaic " + id},
		Description: description + " It ends by linking the skills into Claude Code. Your own files, and your edits to mosaic's, are never overwritten.",
		Effect:      capability.BoundedMutation, Idempotency: capability.ProviderNative,
		Place: capability.OnSeat, Access: policy.Anyone, NotATool: true,
	}
}

func install(ctx context.Context, i Installer, _ capability.None) (Installed, error) {
	return i.Install(ctx)
}

// Install sets up the framework's files.
var Install = capability.Define(spec("install", "Lay down the framework's files from this binary",
	"It also writes the SOUL, USER and TOOLS documents where they are missing."), install)

// Update is Install under the name that fits after the binary was replaced.
var Update = capability.Define(spec("update", "Bring the framework's files up to this binary",
	"Run it after you replace the binary; it downloads nothing. It also repairs missing files."), install)

// Rollback undoes the last update.
var Rollback = capability.Define(spec("rollback", "Put back the framework's files from before the last update",
	"One earlier release is kept. The binary is not changed."),
	func(ctx context.Context, i Installer, _ capability.None) (Installed, error) {
		changes, err := i.Layout.Rollback(ctx)
		if err != nil {
			return Installed{}, err
		}
		return i.finish(ctx, changes), nil
	})

// Domain is this package's part of the catalog.
var Domain = capability.Domain{Capabilities: []capability.Entry{Install, Update, Rollback}}
