package migrate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// PlanInput names the findings to order.
type PlanInput struct {
	Reports []string `json:"reports" role:"argument,positional" validate:"omitempty" help:"Outputs of census run --format json (default: take the census here)"`
	CensusInput
}

// Step is one caller to move.
type Step struct {
	// Wave is 1 for reads, 2 for CI and messages, 3 for changes to issues, pull requests and
	// milestones, 4 for credentialed infrastructure, and 5 for merges, deployment,
	// identity, authorization and secrets.
	Wave int    `json:"wave" view:"column"`
	Host string `json:"host" view:"column"`
	// Guessed says that no mapping names the script, so that the wave follows from its name.
	Guessed bool `json:"guessed"`
	// BrokerOnly says that the replacement needs mosaicd.
	BrokerOnly bool   `json:"brokerOnly"`
	File       string `json:"file" view:"column"`
	Line       int    `json:"line" view:"column"`
	Group      Group  `json:"group"`
	Script     string `json:"script" view:"column"`
	// Protected has the consumers that it belongs to.
	Protected   []Protection `json:"protected" view:"column"`
	Replacement string       `json:"replacement,omitzero" view:"flex"`
}

// Protection marks a step as part of a protected consumer.
type Protection struct {
	Name      string `json:"name"`
	Owner     string `json:"owner"`
	SignedOff bool   `json:"signedOff"`
}

func (p Protection) String() string {
	if p.SignedOff {
		return p.Name + " (released by " + p.Owner + ")"
	}
	return p.Name + " (held by " + p.Owner + ")"
}

// Planned is the order of a migration.
type Planned struct {
	Schema string `json:"$schema" view:"-"`
	Steps  []Step `json:"steps"`
	// Callers counts the steps, and Held those that wait for an owner.
	Callers int `json:"callers"`
	Held    int `json:"held"`
}

// Plan orders the callers.
var Plan = capability.Define(onSeat(capability.Spec{
	ID: "migrate.plan", Summary: "Order the callers by risk, and mark those that are protected",
	Description: "The waves are: 1 reads; 2 CI and messages; 3 issues, pull requests and milestones; 4 credentialed infrastructure; " +
		"5 merges, deployment, identity, authorization and secrets.",
	Examples: []string{"mosaic migrate plan", "mosaic migrate plan web-1.json web-2.json"},
}), func(ctx context.Context, m Machine, in PlanInput) (Planned, error) {
	s, err := m.settings(in.SettingsInput)
	if err != nil {
		return Planned{}, err
	}
	reports, err := m.reports(in.Reports)
	if len(in.Reports) == 0 {
		var here Report
		here, err = m.census(ctx, s, in.CensusInput)
		reports = []Report{here}
	}
	if err != nil && !envelope.Classify(err, "").KeepsData {
		return Planned{}, err
	}
	plan := Planned{Schema: ReportMarker}
	for _, r := range reports {
		if outcome := r.judge(); outcome == Invalid || outcome == Incomplete {
			capability.Current(ctx).Note("census."+string(outcome), "the census of %s is %s, so callers may be missing from the plan", r.Host, outcome)
		}
		plan.add(m, s, r)
	}
	slices.SortStableFunc(plan.Steps, func(a, b Step) int { return cmp.Or(a.Wave-b.Wave, strings.Compare(a.Host, b.Host)) })
	return plan, nil
})

func (p *Planned) add(m Machine, s Settings, r Report) {
	for _, f := range r.Findings {
		if !f.Caller {
			continue
		}
		step := Step{Host: r.Host, File: f.File, Line: f.Line, Group: f.Group, Script: f.Script}
		step.Replacement = m.finding(s, nil, Sighting{Script: f.Script}).Replacement
		step.place(m.Catalog, s.mappingsOf(f.Script))
		// A pattern's ~ is this host's home, and stands for the other host's too.
		file := f.File
		if rel, ok := strings.CutPrefix(file, r.Home+"/"); ok {
			file = m.Host.Home + "/" + rel
		}
		for _, owner := range s.Protected {
			if owner.has(file, f.Script) || owner.has(f.File, "") {
				step.Protected = append(step.Protected, Protection{owner.Name, owner.Owner, owner.SignedOff()})
			}
		}
		if slices.ContainsFunc(step.Protected, func(p Protection) bool { return !p.SignedOff }) {
			p.Held++
		}
		p.Steps, p.Callers = append(p.Steps, step), p.Callers+1
	}
}

// place gives the step the latest wave of its script's mappings.
func (s *Step) place(catalog capability.Catalog, mappings []Mapping) {
	for _, mapping := range mappings {
		d := catalog.Lookup(mapping.Capability)
		s.Wave, s.BrokerOnly = max(s.Wave, cmp.Or(mapping.Wave, waveOf(d.Spec))), s.BrokerOnly || d.Place == capability.BrokerOnly
	}
	if s.Guessed = len(mappings) == 0; s.Guessed {
		s.Wave = guessWave(s.Script)
	}
	s.BrokerOnly = s.BrokerOnly || s.Wave == lastWave && !s.Guessed
}
