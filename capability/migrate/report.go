package migrate

import (
	"bytes"
	"slices"
	"time"
)

// ReportMarker is the $schema of a report. By it a census knows its own reports and
// baselines, which name the tree and call nothing.
const ReportMarker = "mosaic-census-v1"

// IsReport reports whether head, the start of a file, is that of a report or a baseline.
func IsReport(head []byte) bool {
	head = bytes.TrimLeft(head, "\ufeff\xff\xfe\x00 \t\r\n")
	return bytes.HasPrefix(head, []byte("{")) && bytes.Contains(bytes.ReplaceAll(head, []byte{0}, nil), []byte(`"`+ReportMarker+`"`))
}

// Kind says how something refers to the tree.
type Kind string

// The kinds of finding.
const (
	InText    Kind = "text"
	Symlink   Kind = "symlink"
	PathEntry Kind = "path-entry"
	ShimCall  Kind = "shim-call"
)

// Finding is one reference to the tree.
type Finding struct {
	// File is a path, "crontab", "$PATH", or the process that called a shim.
	File string `json:"file" view:"column"`
	// Line is 0 where there is no text.
	Line  int   `json:"line" view:"column"`
	Group Group `json:"group" view:"column"`
	// Script is the path below the tree, or "" for the tree itself.
	Script      string `json:"script" view:"column"`
	Replacement string `json:"replacement,omitzero" view:"flex"`
	Kind        Kind   `json:"kind"`
	// Calls is how often a shim was called.
	Calls int `json:"calls,omitzero"`
	// Caller says that removal would break it. That is not so of a file that leaves with
	// the tree, nor of a reference to a file that is kept.
	Caller bool `json:"caller" view:"column"`
}

// Gap is something that could not be read.
type Gap struct {
	File   string `json:"file" view:"column"`
	Reason string `json:"reason" view:"flex"`
}

// Outcome is what a census proves.
type Outcome string

// The outcomes, from the weakest. Stale and Missing come only from a merge.
const (
	Missing    Outcome = "missing"
	Invalid    Outcome = "invalid"
	Incomplete Outcome = "incomplete"
	Stale      Outcome = "stale"
	HasCallers Outcome = "callers"
	Zero       Outcome = "zero"
)

// Report is the census of one host.
type Report struct {
	Schema  string  `json:"$schema" view:"-"`
	Host    string  `json:"host"`
	Outcome Outcome `json:"outcome"`
	// Callers counts the findings that are callers, with those that are omitted.
	Callers int `json:"callers"`
	// Omitted counts the callers past a file's first MaxPerFile references.
	Omitted int `json:"omitted,omitzero" view:"-"`
	Files   int `json:"files"`
	// Valid says that the detector reported exactly what this run planted.
	Valid    bool `json:"valid"`
	Complete bool `json:"complete"`
	// Plant is the run's random token.
	Plant     string    `json:"plant" view:"-"`
	StartedAt time.Time `json:"startedAt"`
	// Machine, Boot and Home say where it ran, whatever Host it was given.
	Machine string   `json:"machine" view:"-"`
	Boot    string   `json:"boot,omitzero" view:"-"`
	Home    string   `json:"home" view:"-"`
	Roots   []string `json:"roots"`
	// WholeHome says that a root holds the home. Only then are the crontab, the PATH and
	// the shims' counts read; and System that the system's units and crontabs were too.
	WholeHome bool `json:"wholeHome" view:"-"`
	System    bool `json:"system" view:"-"`
	// QuietFor is how recent a call of a shim had to be to count.
	QuietFor   string    `json:"quietFor" view:"-"`
	Ignored    []string  `json:"ignored"`
	Findings   []Finding `json:"findings"`
	Unreadable []Gap     `json:"unreadable"`
}

// judge returns what the report's facts prove.
func (r Report) judge() Outcome {
	switch {
	case !r.Valid || r.Plant == "":
		return Invalid
	case !r.Complete || len(r.Unreadable) > 0:
		return Incomplete
	case r.Callers > 0 || slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Caller }):
		return HasCallers
	}
	return Zero
}

// MaxPerFile is the most references that are listed of one file.
const MaxPerFile = 1000

// Scope says what a Surveyor is to read.
type Scope struct {
	// Roots are absolute. Each one that can be written to gets a plant.
	Roots []string
	// If a root holds the home, System adds the system's units, crontabs and profiles,
	// and Consumers more paths, which need not exist.
	System    bool
	Consumers []string
	// Ignore reports whether a file or folder is left out.
	Ignore func(path string) bool
	// Plant is the text of a plant, and Token the random part of its path.
	Plant, Token string
}

// Sighting is a reference as a Surveyor saw it.
type Sighting struct {
	File   string
	Line   int
	Script string
	Kind   Kind
	// InTree is File as a path below the tree, if it is there.
	InTree string
	// More counts the file's further references, on its last sighting.
	More int
}

// Survey is what a Surveyor saw.
type Survey struct {
	// Roots has the scope's, with their links resolved.
	Roots     []string
	WholeHome bool
	Files     int
	// Boot tells machines of one name apart. It is empty where the kernel has no such id.
	Boot string
	// Plants names the files that were planted.
	Plants    []string
	Sightings []Sighting
	Gaps      []Gap
}
