package sample

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// Story is the correlation id of the calls that lead up to the merge.
const Story = "fix-empty-config"

const (
	loaderBefore = `package config

// Load parses a configuration file.
func Load(data []byte) (Config, error) {
	if data[0] == '{' {
		return parseJSON(data)
	}
	return parseTOML(data)
}
`
	loaderAfter = `package config

// Load parses a configuration file. An empty one gives the defaults.
func Load(data []byte) (Config, error) {
	if len(data) == 0 {
		return Defaults(), nil
	}
	if data[0] == '{' {
		return parseJSON(data)
	}
	return parseTOML(data)
}
`
)

// Repo returns the forge's repository as a target.
func (f *Filled) Repo() git.Repo { return git.Repo{Instance: "home", FullName: f.Forge.FullName()} }

// forgeWork leaves a merge that waits for approval, a denial, and a comment whose reply was lost.
func (f *Filled) forgeWork() {
	const branch = "builder-1/empty-config"
	story := capability.WithCorrelationID(Story)
	issue := f.Forge.AddIssue(gittest.Issue{Title: "Say which line of the config is wrong", Body: "The error names the file, but **not the line**."})
	f.Forge.Commit("main", "config/load.go", loaderBefore)
	f.Forge.EnableActions()
	head := f.Forge.Commit(branch, "config/load.go", loaderAfter)
	f.Forge.AwaitCheck(head)
	f.Forge.Finish(head, true, "ok  widgets/config  0.41s", "ok  widgets/server  2.07s")

	pull := Call(f, "builder-1", git.PullCreate, git.PullCreateInput{
		Repo: f.Repo(), Head: branch, Base: "main", Title: "Take an empty config for the defaults", Body: "`Load` read the first byte without checking that there is one.",
	}, story).Number
	Call(f, "critic", git.PullDiff, git.DiffInput{Repo: f.Repo(), Number: pull}, story)
	f.Merge = git.MergeInput{Repo: f.Repo(), Number: pull, Head: head, Base: "main"}
	expect(f, envelope.Denied, "builder-1", git.PullMerge, f.Merge, story)
	f.Approval = approval.IDOf(expect(f, envelope.Denied, "lead", git.PullMerge, f.Merge, story))

	f.Network.LoseNextWrite(fault.Drop.After())
	expect(f, envelope.Uncertain, "builder-2", git.IssueComment, git.CommentInput{Repo: f.Repo(), Number: issue, Body: "I will take this next."})
	f.Network.Heal()
}

// KeepBusy has the seats read the forge until ctx ends, and now and then try what they may not.
func (f *Filled) KeepBusy(ctx context.Context) {
	seats := []string{"builder-1", "builder-2", "critic", "lead"}
	for capability.Pause(ctx, rand.N(6*time.Second)) {
		for range rand.N(8) {
			_, _ = git.IssueList.Call(ctx, f.As(seats[rand.N(len(seats))]), git.ListInput{Repo: f.Repo()}) // the trail has the verdict
		}
		if rand.N(8) == 0 {
			_, _ = git.PullMerge.Call(ctx, f.As("builder-2"), f.Merge)
		}
	}
}
