// Command bench times mosaic beside its peers and beside bare requests, and prints
// each ratio with its target. Run it with `make bench`. Arguments name the suites.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
)

var suites = []struct {
	name string
	run  func(*bench)
}{
	{"families", familySuite},
	{"issues", issues},
	{"forge", forge},
	{"comms", messages},
	{"seats", seats},
	{"broker", broker},
	{"mcp", mcpStart},
	{"gates", gates},
	{"coord", coordSuite},
	{"gateway", gatewaySuite},
	{"harness", harnessSuite},
	{"migrate", migrateSuite},
	{"web", webSuite},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b := &bench{ctx: ctx}
	defer b.Close()
	for _, suite := range suites {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], suite.name) {
			fmt.Printf("\n### %s\n\n", suite.name)
			if suite.name != "families" { // which has a column for each door
				fmt.Println("| Job | mosaic | Compared with | Theirs | Ratio | Target |\n|---|--:|---|--:|--:|---|")
			}
			suite.run(b)
		}
	}
}
