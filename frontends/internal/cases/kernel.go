package cases

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/discovery"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/install"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/fault"
)

func nothing(harness) capability.None { return capability.None{} }

// lostComment leaves the orchestrator a write that landed but is uncertain.
func lostComment(h harness) operation.KeyInput {
	defer h.Forge.Heal()
	h.Forge.LoseNextWrite(fault.Drop.After())
	_, _ = git.IssueComment.Call(context.Background(), h.As(policy.Orchestrator), comment(h), capability.WithKey("lost"))
	return operation.KeyInput{Key: "lost"}
}

func kernelCases() []mosaictest.Case {
	return []mosaictest.Case{
		mosaictest.NewCase(operation.List, func(h harness) operation.ListInput {
			lostComment(h)
			return operation.ListInput{Unresolved: true}
		}, func(_ harness, out capability.List[operation.Operation]) bool {
			return len(out.Items) == 1 && out.Items[0].Key == "lost" && out.Items[0].State == operation.Uncertain
		}),
		mosaictest.NewCase(operation.Reconcile, lostComment, func(h harness, out operation.Operation) bool {
			return out.State == operation.Succeeded && len(h.Forge.Comments(1)) == 1
		}),
		mosaictest.NewCase(operation.Abandon, lostComment, func(_ harness, out operation.Operation) bool {
			return out.State == operation.Abandoned
		}),

		mosaictest.NewCase(discovery.List, func(harness) discovery.ListInput { return discovery.ListInput{} },
			func(_ harness, out capability.List[discovery.Summary]) bool {
				has := func(id string) bool {
					return slices.ContainsFunc(out.Items, func(s discovery.Summary) bool { return s.ID == id })
				}
				return has(git.IssueView.ID) && !has(git.IssueComment.ID)
			}).As(policy.Reader),
		mosaictest.NewCase(discovery.View, func(harness) discovery.ViewInput { return discovery.ViewInput{ID: git.IssueComment.ID} },
			func(_ harness, out discovery.Description) bool {
				return out.Idempotency == capability.UncertainNoRetry && slices.Equal(out.PrivateFields, []string{"body"})
			}),

		mosaictest.NewCase(setup.RegistryShow, nothing, func(h harness, out setup.Configuration) bool {
			return slices.Contains(out.Values, registry.Value{Key: "instances.gitea.home.url", Value: h.Forge.URL, Source: registry.FromRegistry, SchemaVersion: 1})
		}),
		mosaictest.NewCase(setup.RegistryValidate, nothing, func(_ harness, out setup.Validation) bool { return out.Valid }),
		mosaictest.NewCase(setup.Version, nothing, func(_ harness, out setup.Build) bool { return out.Go == runtime.Version() }),
		mosaictest.NewCase(setup.Init, func(h harness) setup.InitInput {
			return setup.InitInput{Instance: "second", URL: h.Forge.URL + "/", Token: h.Token}
		}, func(h harness, out setup.Initialized) bool {
			return out.URL == h.Forge.URL && strings.HasSuffix(out.Connection, "signed in as alice") && slices.Contains(out.Skills, "mosaic")
		}),
		mosaictest.NewCase(setup.Connect, func(h harness) setup.ConnectInput {
			return setup.ConnectInput{State: string(h.Daemon.State), Force: true}
		}, func(h harness, out setup.Connected) bool {
			res, _ := identity.Whoami.Call(context.Background(), h.As(policy.Implementer), capability.None{})
			return res.Data.Kind == policy.Operator && out.Actor == res.Data.String()
		}, mosaictest.Brokered()).As(policy.Implementer),
		mosaictest.NewCase(setup.Doctor, func(h harness) capability.None {
			beforehand(h, install.Install, capability.None{})
			return capability.None{}
		}, func(_ harness, out setup.Report) bool {
			// Unconfined, a seat is rightly warned about its identity.
			return len(out.Checks) > 0 && !slices.ContainsFunc(out.Checks, func(c setup.Check) bool { return c.Status != setup.OK && c.Name != "identity" })
		}),
	}
}
