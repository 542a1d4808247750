package app

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/adapter/agent"
	"github.com/mosaicstack/mosaic/adapter/sandbox"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/harness"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/capability/skill"
	"github.com/mosaicstack/mosaic/frontends/cli"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// launch is one run of a launcher.
type launch struct {
	harness.Program
	env     cli.Env
	host    registry.Host
	args    []string
	seat    string
	options seat.Options
	print   bool
	format  string
}

func launcher(p harness.Program) cli.Command {
	return cli.Command{
		Path: p.Name, Args: "[<argument>...]", Summary: "Start " + p.Title + " with mosaic's tools, rules and skills",
		Description: "Other arguments go to " + p.Title + ", as does everything after --. " +
			"In broker mode an operator names a seat, and it runs in that seat's sandbox.",
		Examples: []string{"mosaic " + p.Name, "mosaic " + p.Name + " --seat dev-1 --workspace ./work", "mosaic " + p.Name + " --print", "mosaic " + p.Name + " -- --help"},
		Setup: func(flags *pflag.FlagSet) func(context.Context, cli.Env, []string) error {
			l := &launch{Program: p}
			l.declare(flags)
			return func(ctx context.Context, env cli.Env, _ []string) error {
				l.env, l.host, l.args = env, registry.ThisHost(), passedOn(flags, env.Args[slices.Index(env.Args, p.Name)+1:])
				if l.seat == "" && slices.ContainsFunc([]string{"seat", "workspace", "read-only", "env", "size"}, flags.Changed) {
					return envelope.Invalid.New("usage.invalid", "a sandbox and its options need --seat with a seat's name")
				}
				if !slices.Contains([]string{"table", "json", "ndjson"}, l.format) {
					return envelope.Invalid.New("usage.invalid", "--format must be table, json or ndjson; a flag for %s goes after --", p.Title)
				}
				return l.run(ctx)
			}
		},
	}
}

func (l *launch) run(ctx context.Context) error {
	who, err := identity.Whoami.Call(ctx, l.env.Invoker, capability.None{})
	if err != nil {
		return err
	}
	brokered, seated := who.ExecutionMode == envelope.Mosaicd, who.Data.Kind == policy.Seat
	switch {
	case !brokered && l.seat != "":
		return envelope.Invalid.New("usage.invalid", "--seat needs broker mode; in local mode there is no sandbox, and MOSAIC_SEAT and MOSAIC_LANE name the agent")
	case !seated && l.seat == "":
		return envelope.Invalid.New("usage.invalid", "outside a seat the agent would act with your own rights; pass --seat NAME, from `mosaic identity seat list`")
	}
	path, err := agent.Find(ctx, l.Program)
	if err != nil {
		return err
	}
	if l.seat != "" && (l.seat != who.Data.Name || !sandbox.Inside()) {
		return l.inSeat(ctx, path)
	}
	return l.here(ctx, path, who.Data)
}

// here makes the harness take this process's place.
func (l *launch) here(ctx context.Context, path string, actor policy.Actor) error {
	reg, err := registry.NewResolver(l.host).Registry()
	if from := l.host.Getenv(agent.SkillsVariable); err == nil && from != "" && !l.print {
		err = agent.CopyKit(from, l.host.SkillsDir())
	}
	if err != nil {
		return err
	}
	dir, _ := os.Getwd()
	req := harness.Request{Actor: actor, Args: l.args, Dir: dir, Confined: sandbox.Inside()}
	desk := harness.Desk{Host: l.host, Registry: reg, Catalog: l.env.Catalog, Invoker: l.env.Invoker, Write: agent.Machine{}.Write}
	plan, err := desk.Launch(ctx, l.Name, req)
	if err != nil {
		return err
	}
	if plan.Env = append(plan.Env, agent.SearchPath()...); l.print {
		return l.show(path, plan)
	}
	l.warn(reg.Warnings)
	if err = desk.Apply(plan.Files); err == nil && req.Confined && l.Name == harness.Claude {
		_, err = skill.Sync.Call(ctx, l.env.Invoker, capability.None{}) // a seat's home is new each time
	}
	if err != nil {
		return err
	}
	return agent.Exec(path, plan)
}

// inSeat enters the seat and runs this launcher again there, so that the rules and the
// guide come from the seat's own grants.
func (l *launch) inSeat(ctx context.Context, path string) error {
	parcel := agent.NewParcel(path)
	plan := seat.Plan{Options: l.options, Command: slices.Concat([]string{"mosaic", l.Name, "--"}, l.args)}
	plan.Workspace = absolute(cmp.Or(plan.Workspace, "."))
	plan.ReadOnly = slices.Concat(parcel.ReadOnly, plan.ReadOnly)
	plan.Env = slices.Concat([]string{sandbox.SearchPath(parcel.Bin()), agent.SkillsVariable + "=" + parcel.Skills()}, plan.Env)
	if l.print {
		if _, err := identity.SeatView.Call(ctx, l.env.Invoker, identity.SeatInput{Seat: l.seat}); err != nil {
			return err
		}
		return l.show("mosaic", harness.Launch{Args: seatRunArgs(l.seat, plan)})
	}
	remove, err := parcel.Pack(l.host.SkillsDir())
	defer remove()
	if err != nil {
		return err
	}
	return runInSeat(ctx, l.env, l.seat, plan)
}

func seatRunArgs(name string, plan seat.Plan) []string {
	args := []string{"seat", "run", name, "--workspace", plan.Workspace, "--size", strconv.Itoa(plan.Size)}
	for _, path := range plan.ReadOnly {
		args = append(args, "--read-only", path)
	}
	for _, variable := range plan.Env {
		args = append(args, "--env", variable)
	}
	return slices.Concat(args, []string{"--"}, plan.Command)
}
