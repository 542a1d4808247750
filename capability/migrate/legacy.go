package migrate

import (
	"context"
	"slices"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Archived says what removal did.
type Archived struct {
	Archive string `json:"archive"`
	// Files counts the files and links in the archive.
	Files int `json:"files"`
	// Kept has the paths that stay in the tree.
	Kept []string `json:"kept"`
}

// Need is a file of the tree that another one names. Both are paths below the tree.
type Need struct{ By, Path string }

// Restored says what came back.
type Restored struct {
	Tree  string `json:"tree"`
	Files int    `json:"files"`
}

// LegacyRemove takes the scripts out of use.
var LegacyRemove = capability.DefineWrite(onSeat(capability.Spec{
	ID: "migrate.legacy.remove", Summary: "Archive the legacy scripts, once nothing calls them",
	Description: "It refuses unless the reports merge to zero, a new census of this host is zero too, every protected consumer has its sign-off, " +
		"no change to a unit is unfinished, and no script that stays loads one that goes. State files and brain guards stay where they are.",
	Examples: []string{"mosaic migrate legacy remove web-1.json web-2.json"}, NotATool: true, Destructive: true,
}), func(ctx context.Context, w *capability.Write, m Machine, in MergeInput) (Archived, error) {
	list := m.listing(ctx)
	s, err := m.guardedSettings(in.SettingsInput, list)
	if err == nil { // outside the step, so that neither a dry run nor a resumed key gets past it
		err = m.mayRemove(ctx, s, in, list)
	}
	if err != nil {
		return Archived{}, err
	}
	return capability.Once(ctx, w, capability.Step[capability.None, Archived]{
		Name: "archive the tree",
		Send: func(ctx context.Context, _ capability.None) (Archived, error) { return m.Tree.Archive(ctx, s.Keeps) },
	})
})

// mayRemove returns every reason to refuse.
func (m Machine) mayRemove(ctx context.Context, s Settings, in MergeInput, list listing) error {
	reports, err := m.reports(in.Reports)
	if err != nil {
		return err
	}
	_, err = Merge(slices.Concat(s.Hosts, in.Hosts), reports, time.Now(), in.MaxAge)
	if err = envelope.Join(err, s.awaitedSignOffs(), m.unfinishedUnits(), m.keptAreWhole(s, list)); err == nil {
		err = m.stillZero(ctx, s, in.SettingsInput, reports)
	}
	if err != nil {
		return envelope.Classify(err, envelope.Failed).WithoutData()
	}
	return nil
}

func (s Settings) awaitedSignOffs() (err error) {
	for _, p := range s.Protected {
		if !p.SignedOff() {
			err = envelope.Join(err, envelope.Failed.New("legacy.protected", "%s; they give it as signOff, with by and evidence, in the migration file", p.awaited()))
		}
	}
	return err
}

func (m Machine) unfinishedUnits() error {
	for _, system := range []bool{false, true} {
		units, _ := m.Systemd(system)
		changes, err := units.Changes()
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(changes, func(c UnitChange) bool { return !c.Done }); i >= 0 {
			return envelope.Failed.New("legacy.units", "systemd may still hold the old %s; finish with `mosaic migrate unit apply`", changes[i].Name)
		}
	}
	return nil
}

// keptAreWhole refuses to take from a guard what it loads, since a guard that cannot start guards nothing.
func (m Machine) keptAreWhole(s Settings, list listing) error {
	paths, err := list()
	for _, need := range m.Tree.Needs(paths, s.keepsProgram, s.Keeps) {
		err = envelope.Join(err, envelope.Failed.New("legacy.needed", "%s stays, and seems to load %s; add that to keep in the migration file", need.By, need.Path))
	}
	return err
}

// stillZero repeats this host's census, since a caller may have come after its report.
func (m Machine) stillZero(ctx context.Context, s Settings, file SettingsInput, reports []Report) error {
	i := slices.IndexFunc(reports, func(r Report) bool { return r.Machine == m.Name && r.Home == m.Host.Home })
	if i < 0 {
		return envelope.Failed.New("legacy.not_counted", "none of the reports is of this home on %s; declare this host, and run the census here", m.Name)
	}
	// Shim calls count from where the report's own period began.
	quietFor, _ := time.ParseDuration(reports[i].QuietFor)
	in := CensusInput{Roots: reports[i].Roots, NoSystem: !reports[i].System, QuietFor: quietFor + time.Since(reports[i].StartedAt), SettingsInput: file}
	r, err := m.census(ctx, s, in)
	if err == nil && r.Outcome != Zero {
		err = envelope.Failed.New("census.not_zero", "this host has gained %d callers since its report; see `mosaic migrate plan`", r.Callers)
	}
	return err
}

// LegacyRestore undoes LegacyRemove.
var LegacyRestore = capability.Define(onSeat(capability.Spec{
	ID: "migrate.legacy.restore", Summary: "Bring the archived scripts back, byte for byte",
	Description: "It changes nothing if the archive is damaged, or if a file is in the way.",
	Examples:    []string{"mosaic migrate legacy restore"}, NotATool: true,
}), func(ctx context.Context, m Machine, _ capability.None) (Restored, error) { return m.Tree.Restore(ctx) })
