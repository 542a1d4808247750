// Command extend is mosaic with one more capability, as another module would build it.
// The declaration alone gives it a command, help, completion, schemas and an MCP tool.
//
//	go run ./examples/extend triage issue count --repo acme/widgets --label bug
package main

import (
	"context"
	"os"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/frontends/app"
	"github.com/mosaicstack/mosaic/frontends/mosaic"
	"github.com/mosaicstack/mosaic/policy"
)

type countInput struct {
	git.Repo
	Label string `json:"label" role:"argument" validate:"required" help:"The label to count"`
}

type count struct {
	Open int `json:"open"`
}

// The handler asks for the narrowest port that will do, and gets mosaic's forge, signed
// in with the caller's credential.
var issueCount = capability.Define(capability.Spec{
	ID: "triage.issue.count", Summary: "Count the open issues with a label",
	Effect: capability.Read, Credential: capability.SeatCredential,
}, func(ctx context.Context, forge git.IssueReader, in countInput) (count, error) {
	list, err := forge.Issues(ctx, in.FullName, git.IssueQuery{
		State: git.Open, Labels: []git.Named[git.Label]{{Name: in.Label}}, Limit: capability.Everything.Max(),
	})
	return count{len(list.Items)}, err
})

func main() {
	os.Exit(app.Main(
		mosaic.WithCapabilities(issueCount),
		mosaic.WithGrants(policy.Rule{Lanes: []string{policy.Implementer}, Capabilities: []string{issueCount.ID}}),
	))
}
