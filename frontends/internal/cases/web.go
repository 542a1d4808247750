package cases

import (
	"context"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// webCases holds those of the capabilities that the dashboard was the first to need.
func webCases() []mosaictest.Case {
	return slices.Concat(oversightCases(), fleetWriteCases(), ownForgeCases())
}

func oversightCases() []mosaictest.Case {
	return []mosaictest.Case{
		mosaictest.NewCase(audit.TrailStats, func(h harness) audit.StatsInput {
			denial(h)
			return audit.StatsInput{}
		}, func(_ harness, out audit.Stats) bool {
			return out.Calls == 1 && out.Denied == 1 && len(out.Steps) == 1 && out.MedianUs > 0
		}),
		mosaictest.NewCase(policies.Preview, func(harness) policies.PreviewInput {
			doc := policy.Packaged()
			doc.Denies = []policy.Rule{{Lanes: []string{"*"}, Capabilities: []string{git.IssueComment.ID}}}
			return policies.PreviewInput{Document: doc}
		}, func(_ harness, out policies.Previewed) bool {
			return len(out.Impacts) == 1 && slices.Equal(out.Impacts[0].Changes, []policies.Change{{Change: "loses", Capability: git.IssueComment.ID, Before: "anywhere"}})
		}),
		mosaictest.NewCase(comms.InboxView, func(h harness) comms.InboxInput {
			_, _ = comms.MessageSend.Call(context.Background(), h.As(policy.Reviewer), comms.SendInput{Address: policy.Implementer, Body: "Ready"})
			return comms.InboxInput{Address: policy.Implementer}
		}, func(_ harness, out capability.List[comms.Message]) bool {
			return len(out.Items) == 1 && out.Items[0].Body == "Ready" && out.Items[0].Delivery == comms.Delivered
		}),
		mosaictest.NewCase(coord.TaskBoard, func(h harness) coord.ColumnsInput {
			for _, title := range []string{"First", "Second"} {
				_, _ = brain.TaskCreate.Call(context.Background(), h.As(policy.Orchestrator), brain.TaskInput{Texts: brain.Texts{Title: title}})
			}
			return coord.ColumnsInput{Limit: 1}
		}, func(_ harness, out coord.Columns) bool {
			return len(out.Columns) == 1 && out.Columns[0].Truncated && out.Columns[0].Tasks[0].Title == "First"
		}),
	}
}

// seatsLostWrite leaves a comment of the harness's seat uncertain, although the forge has it.
func seatsLostWrite(h harness) operation.OwnedInput {
	in := comment(h)
	h.Forge.LoseNextWrite(fault.Drop.After())
	_, _ = git.IssueComment.Call(context.Background(), h, in, capability.WithKey("lost"))
	h.Forge.Heal()
	return operation.OwnedInput{Owner: "seat:" + policy.Implementer, KeyInput: operation.KeyInput{Key: "lost"}}
}

func fleetWriteCases() []mosaictest.Case {
	becomes := func(state operation.State) func(harness, operation.Owned) bool {
		return func(_ harness, out operation.Owned) bool { return out.Key == "lost" && out.State == state }
	}
	return []mosaictest.Case{
		mosaictest.NewCase(operation.FleetList, func(h harness) capability.Page {
			seatsLostWrite(h)
			return capability.Page{}
		}, func(h harness, out capability.List[operation.Owned]) bool {
			return len(out.Items) == 1 && out.Items[0].Owner == "seat:"+policy.Implementer && becomes(operation.Uncertain)(h, out.Items[0])
		}),
		mosaictest.NewCase(operation.FleetReconcile, seatsLostWrite, becomes(operation.Succeeded)),
		mosaictest.NewCase(operation.FleetAbandon, seatsLostWrite, becomes(operation.Abandoned)),
	}
}

func ownForgeCases() []mosaictest.Case {
	return []mosaictest.Case{
		mosaictest.NewCase(setup.ForgeAdd, func(h harness) setup.ForgeInput {
			return setup.ForgeInput{Instance: "second", URL: h.Forge.URL + "/", Token: h.Token}
		}, func(h harness, out setup.Forge) bool {
			_, err := git.RepoView.Call(context.Background(), h.As(mosaictest.Operator), git.Repo{Instance: "second", FullName: h.Repo.FullName})
			return out.URL == h.Forge.URL && err == nil
		}),
		mosaictest.NewCase(setup.ForgeList, firstPage, func(h harness, out capability.List[setup.Forge]) bool {
			return slices.Equal(out.Items, []setup.Forge{{Instance: mosaictest.Instance, URL: h.Forge.URL}})
		}),
	}
}
