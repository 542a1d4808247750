package migrate

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// CheckInput names a checkout and the callers that it is known to have.
type CheckInput struct {
	Root     string `json:"root" role:"argument" default:"." help:"Folder to scan"`
	Baseline string `json:"baseline" role:"argument" help:"The file of known callers (default: none is known)"`
	Accept   bool   `json:"accept" role:"argument" help:"Write the present callers to the baseline"`
	SettingsInput
}

// Canonicalize implements capability.Canonicalizer.
func (in *CheckInput) Canonicalize() error {
	if in.Accept && in.Baseline == "" {
		return capability.Field{Name: "baseline"}.Invalid("is needed with --accept, which writes it")
	}
	return nil
}

// baseline counts a checkout's references by file and script. It holds no line, so that
// an edit which only moves a caller passes.
type baseline struct {
	Schema  string                    `json:"$schema"`
	Callers map[string]map[string]int `json:"callers"`
}

// unlisted is the script under which a baseline counts the omitted references.
const unlisted = "*"

// Checked compares a checkout with its baseline.
type Checked struct {
	Known int       `json:"known"`
	Files int       `json:"files"`
	New   []Finding `json:"new"`
}

// CensusCheck keeps new callers out of a repository.
var CensusCheck = capability.Define(onSeat(capability.Spec{
	ID: "migrate.census.check", Summary: "Fail if a checkout has a new caller of the legacy scripts",
	Description: "It is for CI. An invalid or incomplete census fails too.",
	Examples:    []string{"mosaic migrate census check", "mosaic migrate census check --baseline .mosaic/callers.json --accept"},
	NotATool:    true, // with --accept it writes a file, and waives itself
}), func(ctx context.Context, m Machine, in CheckInput) (Checked, error) {
	s, err := m.settings(in.SettingsInput)
	var known baseline
	if err == nil && in.Baseline != "" {
		known, err = m.baseline(in)
	}
	if err != nil {
		return Checked{}, err
	}
	r, err := m.census(ctx, s, CensusInput{Roots: []string{in.Root}, NoSystem: true, QuietFor: time.Nanosecond, SettingsInput: in.SettingsInput})
	if err != nil {
		return Checked{Files: r.Files}, err
	}
	found := checkoutCallers(r)
	if in.Accept {
		known = baselineOf(found, r.Omitted)
		data, _ := json.Marshal(known, capability.OutputOptions, jsontext.WithIndent("  ")) // plain data always marshals
		if err := m.Files.Save(in.Baseline, append(data, '\n')); err != nil {
			return Checked{}, envelope.Failed.New("file.unwritable", "cannot write the baseline: %w", err)
		}
	}
	return known.compare(found, r)
})

// baseline reads the file even for --accept, which must replace no other kind.
func (m Machine) baseline(in CheckInput) (b baseline, err error) {
	switch err = m.readJSON(in.Baseline, &b); {
	case errors.Is(err, fs.ErrNotExist) && in.Accept:
		return b, nil
	case errors.Is(err, fs.ErrNotExist):
		return b, envelope.Invalid.New("input.unreadable", "there is no %s; write it with --accept", in.Baseline).At("baseline")
	case err != nil || b.Schema != ReportMarker:
		return b, envelope.Invalid.New("input.invalid", "%s cannot be read as a baseline of this version; check the path, or move it away and use --accept", in.Baseline).At("baseline")
	}
	return b, nil
}

// checkoutCallers returns the callers among the files, with paths from the root.
func checkoutCallers(r Report) []Finding {
	found := slices.DeleteFunc(r.Findings, func(f Finding) bool { return !f.Caller || !strings.HasPrefix(f.File, "/") })
	for i := range found {
		found[i].File = strings.TrimPrefix(found[i].File, r.Roots[0]+"/")
	}
	return found
}

func baselineOf(found []Finding, omitted int) baseline {
	b := baseline{ReportMarker, map[string]map[string]int{}}
	for _, f := range found {
		if b.Callers[f.File] == nil {
			b.Callers[f.File] = map[string]int{}
		}
		b.Callers[f.File][f.Script]++
	}
	if omitted > 0 {
		b.Callers[unlisted] = map[string]int{unlisted: omitted}
	}
	return b
}

func (b baseline) compare(found []Finding, r Report) (Checked, error) {
	checked := Checked{Files: r.Files}
	for _, f := range found {
		if b.Callers[f.File][f.Script] > 0 {
			b.Callers[f.File][f.Script]--
			checked.Known++
		} else {
			checked.New = append(checked.New, f)
		}
	}
	if n := len(checked.New) + max(r.Omitted-b.Callers[unlisted][unlisted], 0); n > 0 {
		return checked, envelope.Failed.New("census.new_caller", "%d references to the legacy scripts are new; call mosaic instead", n).WithData()
	}
	return checked, nil
}
