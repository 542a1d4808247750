// Package seat defines the sandbox in which an agent's only way out is mosaic, and the
// capabilities that start, stop and check it.
package seat

import (
	"context"
	"path"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/policy"
)

// Relay is where, on a seat's own loopback, connections are passed to its socket. Git
// finds a repository below GitPath, and a program a model API below ModelPath.
const (
	Relay     = "127.0.0.1:14243"
	GitPath   = "/git/"
	ModelPath = "/model/"
)

// DefaultSize is how many MiB a seat's home, and its temporary folder, may each hold.
const DefaultSize = 1024

// Boundary is what mosaicd gives a seat's sandbox. It holds no secret.
type Boundary struct {
	Seat   string `json:"seat"`
	Lane   string `json:"lane"`
	Socket string `json:"socket"`
	// Forges holds each instance's URL by its name.
	Forges map[string]string `json:"forges"`
	// Models names the model APIs that have a key for the seat.
	Models []string `json:"models"`
	// Private lists the paths that no folder given to the seat may hold or lie in.
	Private []string `json:"private"`
}

// Options is what an operator adds to a Boundary.
type Options struct {
	Workspace string   `json:"workspace" role:"argument" help:"Absolute path of the one writable folder, where the command starts"`
	ReadOnly  []string `json:"readOnly" role:"argument" help:"Absolute path to show read-only, such as where the agent is installed"`
	Env       []string `json:"env" role:"argument" help:"A variable as NAME=value; no secret belongs here"`
	Size      int      `json:"size" role:"argument" default:"1024" validate:"min=1,max=1048576" help:"MiB that the home and /tmp may each hold"`
}

// Canonicalize checks the paths and the variables.
func (o *Options) Canonicalize() error {
	var problems []error
	check := func(ok bool, field, rule string) {
		if !ok {
			problems = append(problems, capability.Field{Name: field}.Invalid(rule))
		}
	}
	const absolute = `must be an absolute path, such as "$PWD/work"`
	check(o.Workspace == "" || path.IsAbs(o.Workspace), "workspace", absolute)
	check(o.Size > 0 && o.Size <= 1<<20, "size", "must be from 1 to 1048576")
	for _, dir := range o.ReadOnly {
		check(path.IsAbs(dir), "readOnly", absolute)
	}
	for _, variable := range o.Env {
		check(strings.Index(variable, "=") > 0, "env", "must be NAME=value")
	}
	return envelope.Join(problems...)
}

// Plan is everything needed to run a command in a seat.
type Plan struct {
	Boundary
	Options
	Command []string `json:"command"`
}

// Desk is what the handlers need.
type Desk struct {
	Roster identity.Roster
	Survey func(identity.Seat) (Boundary, error)
}

func (d Desk) boundary(name string) (Boundary, error) {
	s, err := identity.Find(d.Roster, name)
	if err != nil {
		return Boundary{}, err
	}
	if s.Disabled {
		return Boundary{}, envelope.Denied.New("identity.disabled", "the seat %s is disabled; enable it with `mosaic identity seat enable %[1]s`", name)
	}
	return d.Survey(s)
}

// View returns a seat's boundary.
var View = capability.Define(capability.Spec{
	ID: "seat.view", Summary: "Show what a seat's sandbox is given",
	Description: "`mosaic seat run` makes this call as it enters, so the trail shows each entry.",
	Examples:    []string{"mosaic seat view dev-1"},
	Effect:      capability.Read, Access: policy.Operators,
}, func(_ context.Context, desk Desk, in identity.SeatInput) (Boundary, error) {
	return desk.boundary(in.Seat)
})

// planOf completes a plan for the running call.
func planOf(ctx context.Context, name string, options Options, command []string) (Plan, error) {
	desk, err := capability.Open[Desk](ctx, capability.Current(ctx))
	if err != nil {
		return Plan{}, err
	}
	boundary, err := desk.boundary(name)
	return Plan{boundary, options, command}, err
}

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"seat": "Run agents in sandboxes whose only way out is mosaic"},
	Capabilities: []capability.Entry{View, Start, Stop, List, Logs, Spec, Check},
}
