package cases

import (
	"slices"
	"time"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func issueCases() []mosaictest.Case {
	numbered := func(seed gittest.Issue) func(harness) git.NumberInput {
		return func(h harness) git.NumberInput { return git.NumberInput{Repo: h.Repo, Number: h.Forge.AddIssue(seed)} }
	}
	return []mosaictest.Case{
		mosaictest.NewCase(git.IssueCreate, func(h harness) git.CreateInput {
			h.Forge.AddLabel("bug")
			h.Forge.AddMilestone("v1")
			h.Forge.AddIssue(gittest.Issue{Title: "Crash", Body: note}) // an older twin, which no read-back may claim
			return git.CreateInput{Repo: h.Repo, Title: "Crash", Body: note, Triage: git.Triage{Labels: []string{"Bug"}, Assignees: []string{"@me"}, Milestone: "v1"}}
		}, func(_ harness, out git.Saved) bool {
			return out.Number == 2 && out.BodyDigest == envelope.Digest(note) && slices.Equal(out.Labels, []string{"bug"}) &&
				slices.Equal(out.Assignees, []string{giteatest.Alice}) && out.Milestone != nil
		}).As(policy.Implementer),

		mosaictest.NewCase(git.IssueEdit, func(h harness) git.EditInput {
			h.Forge.AddLabel("bug")
			n := h.Forge.AddIssue(gittest.Issue{Title: "Old", Labels: []int64{h.Forge.AddLabel("triage")}, Assignees: []string{giteatest.Alice}})
			return git.EditInput{Repo: h.Repo, Number: n, Changes: git.Changes{
				Title: "New", Body: new(capability.Private(note)), AddLabels: []string{"bug"}, RemoveLabels: []string{"triage"}, AddAssignees: []string{giteatest.Bob},
			}}
		}, func(_ harness, out git.Saved) bool {
			return out.Title == "New" && out.BodyDigest == envelope.Digest(note) && slices.Equal(out.Labels, []string{"bug"}) && len(out.Assignees) == 2
		}).As(policy.Implementer),

		mosaictest.NewCase(git.IssueClose, numbered(gittest.Issue{Title: "Done"}),
			func(_ harness, out git.Saved) bool { return out.State == git.Closed }).As(policy.Implementer),
		mosaictest.NewCase(git.IssueReopen, numbered(gittest.Issue{Title: "Back", Closed: true}),
			func(_ harness, out git.Saved) bool { return out.State == git.Open }).As(policy.Implementer),
	}
}

func labelCases() []mosaictest.Case {
	label := func(h harness) git.LabelTarget {
		h.Forge.AddLabel("bug")
		return git.LabelTarget{Repo: h.Repo, Name: "bug"}
	}
	milestone := func(h harness) git.MilestoneTarget {
		h.Forge.AddMilestone("v1")
		return git.MilestoneTarget{Repo: h.Repo, Title: "v1"}
	}
	due := time.Date(2027, 3, 31, 0, 0, 0, 0, time.UTC)
	isDue := func(m git.Milestone) bool { return m.Due != nil && *m.Due == "2027-03-31" }
	return []mosaictest.Case{
		mosaictest.NewCase(git.LabelList, func(h harness) git.PageInput { return git.PageInput{Repo: label(h).Repo} },
			func(_ harness, out capability.List[git.Label]) bool {
				return len(out.Items) > 0 && out.Items[0].Name == "bug"
			}).As(policy.Reader),
		mosaictest.NewCase(git.LabelCreate, func(h harness) git.LabelInput {
			return git.LabelInput{LabelTarget: git.LabelTarget{Repo: h.Repo, Name: "needs review"}, Color: "#FA0"}
		}, func(_ harness, out git.Label) bool { return out.Name == "needs review" && out.Color == "ffaa00" }).As(policy.Implementer),
		mosaictest.NewCase(git.LabelEdit, func(h harness) git.LabelEditInput {
			return git.LabelEditInput{LabelInput: git.LabelInput{LabelTarget: label(h), Description: new("Broken")}, NewName: "defect"}
		}, func(_ harness, out git.Label) bool {
			return out == git.Label{ID: out.ID, Name: "defect", Color: "336699", Description: "Broken"}
		}).As(policy.Implementer),
		mosaictest.NewCase(git.LabelDelete, label, func(_ harness, out git.Label) bool { return out.Name == "bug" }),

		mosaictest.NewCase(git.MilestoneList, func(h harness) git.MilestoneListInput { return git.MilestoneListInput{Repo: milestone(h).Repo} },
			func(_ harness, out capability.List[git.Milestone]) bool {
				return len(out.Items) == 1 && out.Items[0].Title == "v1"
			}).As(policy.Reader),
		mosaictest.NewCase(git.MilestoneCreate, func(h harness) git.MilestoneInput {
			return git.MilestoneInput{MilestoneTarget: git.MilestoneTarget{Repo: h.Repo, Title: "2"}, Due: due}
		}, func(_ harness, out git.Milestone) bool { return out.Title == "2" && isDue(out) }).As(policy.Implementer),
		mosaictest.NewCase(git.MilestoneEdit, func(h harness) git.MilestoneEditInput {
			return git.MilestoneEditInput{MilestoneInput: git.MilestoneInput{MilestoneTarget: milestone(h), Due: due}, NewTitle: "v2"}
		}, func(_ harness, out git.Milestone) bool { return out.Title == "v2" && isDue(out) }).As(policy.Implementer),
		mosaictest.NewCase(git.MilestoneClose, milestone, func(_ harness, out git.Milestone) bool { return out.State == git.Closed }).As(policy.Implementer),
	}
}
