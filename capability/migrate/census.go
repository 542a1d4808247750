package migrate

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/migrate/reference"
)

// CensusInput says where to look.
type CensusInput struct {
	Roots    []string      `json:"roots" flag:"root" role:"argument" help:"Folder to scan (default: your home)"`
	NoSystem bool          `json:"noSystem" role:"argument" help:"Leave out the system's units, crontabs and profiles, which are read along with your home"`
	Host     string        `json:"host" role:"argument" help:"This host's name in the list of hosts (default: its hostname)"`
	QuietFor time.Duration `json:"quietFor" role:"argument" default:"24h" validate:"gt=0" help:"A shim's caller counts until it has been quiet for this long"`
	SettingsInput
}

// CensusRun takes the census of this host.
var CensusRun = capability.Define(onSeat(capability.Spec{
	ID: "migrate.census.run", Summary: "List every reference to the legacy scripts",
	Description: "It plants random references in the roots, and is valid only if the detector reports exactly those. " +
		"The verdict is failed if the run is invalid, or if anything could not be read.",
	Examples: []string{"mosaic migrate census run", "mosaic migrate census run --root /home/ops --root /srv --format json > web-1.json"},
}), func(ctx context.Context, m Machine, in CensusInput) (Report, error) {
	s, err := m.settings(in.SettingsInput)
	if err != nil {
		return Report{}, err
	}
	return m.census(ctx, s, in)
})

// census returns the report with any verdict on it.
func (m Machine) census(ctx context.Context, s Settings, in CensusInput) (Report, error) {
	p, own := newPlant(m.Host.Home), m.settingsPath(in.SettingsInput)
	scope := Scope{
		System: !in.NoSystem, Consumers: s.consumers(), Plant: p.text, Token: p.token,
		Ignore: func(file string) bool { return file == own || matches(s.Ignore, file) },
	}
	if len(in.Roots) == 0 {
		in.Roots = []string{m.Host.Home}
	}
	for _, root := range in.Roots {
		if expanded, err := m.Host.Expand(root); err == nil {
			root = expanded
		}
		scope.Roots = append(scope.Roots, m.Files.Abs(root))
	}
	started := time.Now().UTC()
	survey, err := m.Census.Survey(ctx, scope)
	if err != nil {
		return Report{}, err
	}
	r := Report{
		Schema: ReportMarker, Host: cmp.Or(in.Host, m.Name), Machine: m.Name, Boot: survey.Boot, Home: m.Host.Home, StartedAt: started,
		Roots: survey.Roots, WholeHome: survey.WholeHome, System: survey.WholeHome && scope.System, QuietFor: in.QuietFor.String(), Ignored: s.Ignore,
		Files: survey.Files, Plant: p.token, Valid: p.reported(survey), Unreadable: survey.Gaps,
	}
	for _, sighting := range survey.Sightings {
		if !slices.Contains(survey.Plants, sighting.File) {
			r.add(m.finding(s, r.Roots, sighting), sighting.More)
		}
	}
	if r.WholeHome {
		m.noteMissing(ctx, scope.Consumers)
		m.addShimCalls(s, &r, started.Add(-in.QuietFor))
	}
	r.Complete = len(r.Unreadable) == 0
	r.Outcome = r.judge()
	return r, r.verdict(ctx, len(survey.Plants))
}

func (r *Report) add(f Finding, more int) {
	r.Findings = append(r.Findings, f)
	if f.Caller {
		r.Callers++
	}
	// Nobody knows which scripts the omitted ones name, so they count unless their file leaves.
	if f.Caller || f.Group != ToolToTool {
		r.Callers, r.Omitted = r.Callers+more, r.Omitted+more
	}
}

func (m Machine) finding(s Settings, roots []string, seen Sighting) Finding {
	f := Finding{File: seen.File, Line: seen.Line, Script: seen.Script, Kind: seen.Kind}
	f.Caller = !s.Keeps(seen.Script) && (seen.InTree == "" || s.keepsProgram(seen.InTree))
	f.Replacement = strings.Join(s.Replacements(m.Catalog, seen.Script), ", or ")
	switch {
	case seen.InTree != "" || seen.Kind == InText && len(reference.In(seen.File)) > 0: // or in another user's tree
		f.Group = ToolToTool
	case matches(s.Production, seen.File):
		f.Group = Production
	case seen.Kind == ShimCall:
		f.Group = Direct
	case seen.Kind == PathEntry:
		f.Group = Launchers
	default:
		f.Group = groupOf(m.fromRoot(roots, seen.File))
	}
	return f
}

// fromRoot drops the folders above the home or the root, which say nothing of the file.
func (m Machine) fromRoot(roots []string, file string) string {
	if rel, ok := strings.CutPrefix(file, m.Host.Home+"/"); ok {
		return rel
	}
	for _, root := range roots {
		if rel, ok := strings.CutPrefix(file, root+"/"); ok {
			return path.Join(path.Base(root), rel)
		}
	}
	return file
}

func (m Machine) addShimCalls(s Settings, r *Report, since time.Time) {
	all, err := m.Shims.Calls()
	if err != nil {
		r.Unreadable = append(r.Unreadable, Gap{m.Host.ShimCallsDir(), err.Error()})
	}
	for _, calls := range all {
		if calls.Last.After(since) {
			f := m.finding(s, nil, Sighting{File: calls.Caller, Script: calls.Script, Kind: ShimCall})
			f.Calls = calls.Count
			r.add(f, 0)
		}
	}
}

func (r Report) verdict(ctx context.Context, plants int) error {
	if r.Omitted > 0 {
		capability.Current(ctx).Note("census.omitted", "%d references are counted and not listed: a file lists its first %d", r.Omitted, MaxPerFile)
	}
	switch {
	case r.Outcome == Invalid && plants == 0:
		return envelope.Failed.New("census.unproven", "no root can be written to, so nothing was planted and the run proves nothing; add a --root that can").WithData()
	case r.Outcome == Invalid:
		return envelope.Failed.New("census.unproven", "the detector did not report what was planted, so the run proves nothing; check that no ignore pattern covers a whole root").WithData()
	case r.Outcome == Incomplete:
		first := fmt.Sprintf("%s (%s)", r.Unreadable[0].File, r.Unreadable[0].Reason)
		return envelope.Failed.New("census.incomplete", "%d paths could not be read, such as %s; make each readable, or ignore it in the migration file", len(r.Unreadable), first).WithData()
	}
	return nil
}
