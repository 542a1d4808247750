package migrate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// clockSkew is how far another host's clock may be ahead.
const clockSkew = 5 * time.Minute

// MergeInput names the reports of all hosts.
type MergeInput struct {
	Reports []string      `json:"reports" role:"argument,positional" validate:"required" help:"Each host's output of census run --format json"`
	Hosts   []string      `json:"hosts" flag:"host" role:"argument,commas" help:"A host that must report, besides those in the migration file"`
	MaxAge  time.Duration `json:"maxAge" role:"argument" default:"24h" validate:"gt=0" help:"The age at which a report is no longer fresh"`
	SettingsInput
}

// Standing is what one report, or its absence, proves of a host.
type Standing struct {
	Host    string  `json:"host" view:"column"`
	Outcome Outcome `json:"outcome" view:"column"`
	Callers int     `json:"callers" view:"column"`
	Detail  string  `json:"detail" view:"flex"`
}

// Merged is the census of all hosts.
type Merged struct {
	// Zero says that every declared host has a fresh, valid and complete zero.
	Zero    bool       `json:"zero"`
	Callers int        `json:"callers"`
	Hosts   []Standing `json:"hosts"`
}

// CensusMerge combines reports.
var CensusMerge = capability.Define(onSeat(capability.Spec{
	ID: "migrate.census.merge", Summary: "Combine the reports of all hosts", Effect: capability.Read,
	Description: "The verdict is failed unless every declared host has a fresh, valid and complete zero that covers its home.",
	Examples:    []string{"mosaic migrate census merge web-1.json web-2.json --host web-1 --host web-2"},
}), func(_ context.Context, m Machine, in MergeInput) (Merged, error) {
	s, err := m.settings(in.SettingsInput)
	if err != nil {
		return Merged{}, err
	}
	reports, err := m.reports(in.Reports)
	if err != nil {
		return Merged{}, err
	}
	return Merge(slices.Concat(s.Hosts, in.Hosts), reports, time.Now(), in.MaxAge)
})

// Merge judges the reports of the declared hosts. If a host has several, as for two
// users, each must be zero. The error is nil exactly when the result is zero.
func Merge(hosts []string, reports []Report, now time.Time, maxAge time.Duration) (merged Merged, err error) {
	hosts = slices.Clone(hosts)
	for i, host := range hosts {
		hosts[i] = hostKey(host)
	}
	hosts = slices.Compact(slices.Sorted(slices.Values(hosts)))
	if err := checkReports(hosts, reports); err != nil {
		return merged, err
	}
	for _, host := range hosts {
		before := len(merged.Hosts)
		for _, r := range reports {
			if hostKey(r.Host) == host {
				merged.Hosts, merged.Callers = append(merged.Hosts, r.standing(now, maxAge)), merged.Callers+r.Callers
			}
		}
		if len(merged.Hosts) == before {
			merged.Hosts = append(merged.Hosts, Standing{host, Missing, 0, "it has no report; run the census there"})
		}
	}
	i := slices.IndexFunc(merged.Hosts, func(s Standing) bool { return s.Outcome != Zero })
	if merged.Zero = i < 0; merged.Zero {
		return merged, nil
	}
	return merged, envelope.Failed.New("census.not_zero", "the merged census is not zero, because of %s: %s", merged.Hosts[i].Host, merged.Hosts[i].Detail).WithData()
}

func hostKey(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func checkReports(hosts []string, reports []Report) error {
	if len(hosts) == 0 {
		return envelope.Invalid.New("census.no_hosts", "no host is declared; list every one under hosts in the migration file, or pass --host").At("hosts")
	}
	for i, r := range reports {
		if !slices.Contains(hosts, hostKey(r.Host)) {
			return envelope.Invalid.New("census.undeclared", "a report is from %.60q, which is not a declared host; declare it, or %s", r.Host, suggest.Hint(r.Host, hosts)).At("reports")
		}
		if slices.ContainsFunc(reports[:i], func(other Report) bool { return other.Plant == r.Plant }) {
			return envelope.Invalid.New("census.copied", "the report for %.60q is the same run as another; give each host's own, once", r.Host).At("reports")
		}
		if j := slices.IndexFunc(reports[:i], r.misnamed); j >= 0 {
			return envelope.Invalid.New("census.copied", "the reports for %.60q and %.60q were both made in one home on %.60q; run the census on each host", reports[j].Host, r.Host, r.Machine).At("reports")
		}
	}
	return nil
}

// misnamed reports whether two runs in one place were given the names of two hosts.
func (r Report) misnamed(other Report) bool {
	return r.Boot != "" && r.Boot == other.Boot && r.Machine == other.Machine && r.Home == other.Home && hostKey(r.Host) != hostKey(other.Host)
}

func (r Report) standing(now time.Time, maxAge time.Duration) Standing {
	s := Standing{Host: hostKey(r.Host), Outcome: r.judge(), Callers: r.Callers}
	switch age := now.Sub(r.StartedAt); {
	case s.Outcome == Invalid:
		s.Detail = "its plant was not reported; run the census again"
	case s.Outcome == Incomplete:
		s.Detail = fmt.Sprintf("%d paths could not be read; see its report", len(r.Unreadable))
	case !r.WholeHome:
		s.Outcome, s.Detail = Incomplete, "no root held the home; run the census without --root, or add the home"
	case age > maxAge:
		s.Outcome, s.Detail = Stale, "its report is older than "+maxAge.String()+"; run the census again"
	case age < -clockSkew:
		s.Outcome, s.Detail = Stale, "its report is dated in the future; set the clocks, and run the census again"
	case s.Outcome == HasCallers:
		s.Detail = fmt.Sprintf("%d callers are left; see `mosaic migrate plan`", r.Callers)
	case !r.System:
		s.Detail = "the system's units and crontabs were left out, by --no-system"
	}
	return s
}

// reports reads reports, each bare or in its envelope.
func (m Machine) reports(files []string) ([]Report, error) {
	return capability.Each(files, func(file string) (Report, error) {
		data, err := m.Files.Read(file)
		if err == nil {
			data, err = textfile.Decode(data)
		}
		if err != nil {
			return Report{}, envelope.Invalid.New("input.unreadable", "%s: %w", file, err).At("reports")
		}
		var res envelope.Raw
		if json.Unmarshal(data, &res) == nil && res.Data != nil {
			data = res.Data
		}
		var r Report
		if json.Unmarshal(data, &r) != nil || r.Schema != ReportMarker {
			return r, envelope.Invalid.New("census.unreadable", "%s is not a whole report of this version; make it with `mosaic migrate census run --format json`", file).At("reports")
		}
		return r, nil
	})
}
