package cases

import (
	"context"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/capability/secret"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func adminCases() []mosaictest.Case {
	return slices.Concat(identityCases(), secretCases(), policyCases(), auditCases())
}

func firstPage(harness) capability.Page { return capability.Page{} }

func implementer(harness) identity.SeatInput { return identity.SeatInput{Seat: policy.Implementer} }

// whoIs returns the verdict that the harness's own seat gets, and who it then is.
func whoIs(h harness) (envelope.Status, policy.Actor) {
	res, _ := identity.Whoami.Call(context.Background(), h, capability.None{})
	return res.Status, res.Data
}

func identityCases() []mosaictest.Case {
	return []mosaictest.Case{
		mosaictest.NewCase(identity.Whoami, nothing, func(_ harness, out policy.Actor) bool {
			return out == policy.Actor{Kind: policy.Seat, Name: policy.Reader, Lane: policy.Reader}
		}).As(policy.Reader),
		mosaictest.NewCase(identity.SeatCreate, func(harness) identity.CreateInput {
			return identity.CreateInput{LaneInput: identity.LaneInput{SeatInput: identity.SeatInput{Seat: "dev-1"}, Lane: policy.Reviewer}}
		}, func(h harness, out identity.Seat) bool {
			return out.Lane == policy.Reviewer && out.Socket == h.Daemon.State.SeatSocket("dev-1")
		}),
		mosaictest.NewCase(identity.SeatList, firstPage, func(_ harness, out capability.List[identity.Seat]) bool {
			return len(out.Items) == 1 && out.Items[0].Name == policy.Implementer
		}),
		mosaictest.NewCase(identity.SeatView, implementer, func(_ harness, out identity.Seat) bool { return out.Lane == policy.Implementer }),
		mosaictest.NewCase(identity.SeatUpdate, func(h harness) identity.LaneInput {
			return identity.LaneInput{SeatInput: implementer(h), Lane: policy.Reader}
		}, func(h harness, out identity.Seat) bool {
			_, actor := whoIs(h)
			return out.Lane == policy.Reader && actor.Lane == policy.Reader
		}),
		mosaictest.NewCase(identity.SeatDisable, implementer, func(h harness, out identity.Seat) bool {
			status, _ := whoIs(h)
			return out.Disabled && status == envelope.Denied
		}),
		mosaictest.NewCase(identity.SeatEnable, func(h harness) identity.SeatInput {
			_, _ = identity.SeatDisable.Call(context.Background(), h.As(mosaictest.Operator), implementer(h))
			return implementer(h)
		}, func(h harness, out identity.Seat) bool {
			status, _ := whoIs(h)
			return !out.Disabled && status == envelope.Succeeded
		}),
	}
}

func secretCases() []mosaictest.Case {
	return []mosaictest.Case{
		mosaictest.NewCase(secret.Set, func(h harness) secret.SetInput {
			return secret.SetInput{NameInput: secret.NameInput{Name: "gitea-home", Seat: policy.Implementer}, URL: h.Forge.URL + "/", Secret: h.Token}
		}, func(h harness, out secret.Stored) bool {
			return out.URL == h.Forge.URL && *out.Seat == policy.Implementer
		}),
		mosaictest.NewCase(secret.List, firstPage, func(_ harness, out capability.List[secret.Stored]) bool {
			return len(out.Items) == 1 && out.Items[0].Name == "gitea-home" && out.Items[0].Seat == nil
		}),
		mosaictest.NewCase(secret.Remove, func(harness) secret.NameInput { return secret.NameInput{Name: "gitea-home"} },
			func(h harness, out secret.Stored) bool {
				res, _ := git.IssueList.Call(context.Background(), h, git.ListInput{Repo: h.Repo})
				return out.Name == "gitea-home" && res.Has("credential.missing")
			}),
	}
}

func policyCases() []mosaictest.Case {
	readOnly := policy.Document{SchemaVersion: 1, Grants: []policy.Rule{{Lanes: []string{"*"}, Capabilities: []string{"git.issue.view"}}}}
	return []mosaictest.Case{
		mosaictest.NewCase(policies.Apply, func(harness) policies.ApplyInput { return policies.ApplyInput{Document: readOnly} },
			func(_ harness, out policies.Revision) bool {
				return out.Revision == 2 && out.Digest == policy.New(readOnly, 0).Digest
			}),
		mosaictest.NewCase(policies.Rollback, func(harness) policies.RollbackInput { return policies.RollbackInput{Revision: new(0)} },
			func(_ harness, out policies.Revision) bool { return out.Revision == 2 && out.Grants == 0 }),
		mosaictest.NewCase(policies.Show, func(harness) policies.ShowInput { return policies.ShowInput{} },
			func(_ harness, out policies.Shown) bool {
				return out.Revision.Revision == 1 && len(out.Document.Grants) > 0
			}),
		mosaictest.NewCase(policies.History, firstPage, func(_ harness, out capability.List[policies.Revision]) bool { return len(out.Items) == 1 }),
		mosaictest.NewCase(policies.Explain, func(h harness) policies.ExplainInput {
			return policies.ExplainInput{Capability: git.IssueComment.ID, Seat: policy.Implementer, Repo: h.Repo.FullName}
		}, func(_ harness, out policies.Explanation) bool {
			return out.Allowed && out.Rule != "" && slices.Equal(out.Assumed, []string{"instance", "number"})
		}),
	}
}

// denial leaves a denied call in the trail, and returns its receipt.
func denial(h harness) string {
	res, _ := git.IssueComment.Call(context.Background(), h.As(policy.Reader), comment(h), capability.WithCorrelationID("job-7"))
	return res.Audit.EventID
}

func isDenial(e audit.Event) bool {
	return e.Status == envelope.Denied && e.Actor.Name == policy.Reader && e.InputDigests["body"] == envelope.Digest(note) && e.Decision.Revision == 1
}

func auditCases() []mosaictest.Case {
	filter := func(h harness) audit.Filter {
		denial(h)
		return audit.Filter{Seat: policy.Reader, Correlation: "job-7"}
	}
	return []mosaictest.Case{
		mosaictest.NewCase(audit.EventList, func(h harness) audit.ListInput { return audit.ListInput{Filter: filter(h)} },
			func(_ harness, out capability.List[audit.Event]) bool {
				return len(out.Items) == 1 && isDenial(out.Items[0])
			}),
		mosaictest.NewCase(audit.EventView, func(h harness) audit.ViewInput { return audit.ViewInput{ID: denial(h)} },
			func(_ harness, out audit.Event) bool { return isDenial(out) }),
		mosaictest.NewCase(audit.EventExport, filter, func(_ harness, out audit.Exported) bool { return out.Events == 1 }),
		mosaictest.NewCase(audit.TrailCheckpoint, nothing, func(_ harness, out audit.Checkpoint) bool { return out.Records > 0 && out.Head != "" }),
		mosaictest.NewCase(audit.TrailVerify, func(h harness) audit.VerifyInput { return audit.VerifyInput{Receipts: []string{denial(h)}} },
			func(_ harness, out audit.Verified) bool { return out.Valid && out.Receipts == 1 }),
	}
}
