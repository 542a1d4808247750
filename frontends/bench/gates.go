package main

import (
	"os/exec"

	shelladapter "github.com/mosaicstack/mosaic/adapter/shell"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// gates times what the library adds to a command that does nothing.
func gates(b *bench) {
	runner := macp.Runner{Shell: shelladapter.Shell{Dir: b.TempDir()}}
	one, piped := macp.Gate{Command: "true"}, macp.Gate{Command: "true | cat"}
	t := medians(500, func() {
		if result := runner.RunGate(b.ctx, one, macp.Revision{}); !result.Passed {
			b.Fatalf("%s", result.Reason)
		}
	}, func() {
		b.Must(exec.CommandContext(b.ctx, "/bin/sh", "-c", one.Command).Run())
	}, func() {
		_, err := runner.Run(b.ctx, macp.Task{ID: "t", Title: "T", QualityGates: []macp.Gate{one}})
		b.Must(err)
	}, func() {
		if result := runner.RunGate(b.ctx, piped, macp.Revision{}); !result.Passed {
			b.Fatalf("%s", result.Reason)
		}
	}, func() {
		b.Must(exec.CommandContext(b.ctx, "/bin/sh", "-c", piped.Command).Run())
	})
	report("a gate through the library", ms(t[0]), "a bare sh -c", ms(t[1]), atMost(1.5))
	report("a gate with a pipeline, which needs bash", ms(t[3]), "a bare sh -c", ms(t[4]), atMost(1.5))
	report("a task of one gate, which also asks git for the commit", ms(t[2]), "a bare sh -c", ms(t[1]), target{})
}
