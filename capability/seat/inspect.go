package seat

import (
	"context"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/shellword"
	"github.com/mosaicstack/mosaic/policy"
)

// Inspector describes and tests a boundary.
type Inspector interface {
	// Podman returns the command with which rootless podman runs the plan.
	Podman(plan Plan) ([]string, error)
	// Probe tries to cross the boundary, and tries the same without one.
	Probe(ctx context.Context, boundary Boundary) ([]Probe, error)
}

// SpecInput is a command to describe.
type SpecInput struct {
	identity.SeatInput
	Command []string `json:"command" role:"argument,positional" validate:"omitempty" help:"The program and its arguments, after -- (default: sh)"`
	Options
}

// Container is a command that runs a seat.
type Container struct {
	Command []string `json:"command"`
}

// Text returns the command as a shell reads it.
func (c Container) Text() string {
	words := make([]string, len(c.Command))
	for i, word := range c.Command {
		if words[i] = word; !shellword.Plain(word) {
			words[i] = shellword.Quote(word)
		}
	}
	return strings.Join(words, " ") + "\n"
}

// Spec prints a seat's boundary for podman.
var Spec = capability.Define(capability.Spec{
	ID: "seat.spec", Summary: "Print a seat's boundary as a rootless podman command",
	Description: "It needs no image: the command names a small root folder that mosaicd keeps for the seat.",
	Examples:    []string{`mosaic seat spec dev-1 --workspace "$PWD/work" -- bash`},
	Effect:      capability.Read, Access: policy.Operators, NotATool: true,
}, func(ctx context.Context, inspector Inspector, in SpecInput) (Container, error) {
	if len(in.Command) == 0 {
		in.Command = []string{"sh"}
	}
	plan, err := planOf(ctx, in.Seat, in.Options, in.Command)
	if err != nil {
		return Container{}, err
	}
	command, err := inspector.Podman(plan)
	return Container{command}, err
})

// Probe is one attempt to cross the boundary. It must be blocked inside, and its control
// must get through outside, or it would prove nothing.
type Probe struct {
	Name    string `json:"name" view:"flex"`
	Result  string `json:"result" view:"column"`
	Inside  string `json:"inside" view:"column"`
	Outside string `json:"outside" view:"column"`
}

// Judge returns the probe whose attempts got through as given.
func Judge(name string, inside, outside bool) Probe {
	word := map[bool]string{true: "reached", false: "blocked"}
	p := Probe{name, "ok", word[inside], word[outside]}
	if inside || !outside {
		p.Result = "problem"
	}
	return p
}

// Checked holds every probe.
type Checked struct {
	Probes []Probe `json:"probes"`
}

// Check probes a seat's boundary.
var Check = capability.Define(capability.Spec{
	ID: "seat.check", Summary: "Probe a seat's boundary from inside",
	Description: "It plants decoys on the host, and tries to reach each from a new sandbox and, as a control, from outside. It touches nothing but those decoys.",
	Examples:    []string{"mosaic seat check dev-1"},
	Effect:      capability.Read, Access: policy.Operators,
}, func(ctx context.Context, inspector Inspector, in identity.SeatInput) (Checked, error) {
	plan, err := planOf(ctx, in.Seat, Options{}, nil)
	if err != nil {
		return Checked{}, err
	}
	probes, err := inspector.Probe(ctx, plan.Boundary)
	for _, p := range probes {
		if p.Result != "ok" {
			return Checked{probes}, envelope.Failed.New("seat.unproven", "the probe %q is %s inside and %s outside; put no agent in this seat until that is explained", p.Name, p.Inside, p.Outside).WithData()
		}
	}
	return Checked{probes}, err
})
