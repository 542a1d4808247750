package forgetest

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
)

var issueScenarios = scenarios{
	"unknown names stop a write before it starts":     unknownNames,
	"what the forge drops is reported":                droppedParts,
	"an edit keeps what it does not name":             editKeepsTheRest,
	"an edit that stops halfway is finished by key":   editResumes,
	"issue and pull request verbs keep to their kind": kindsStayApart,
	"a token for issues alone is enough for issues":   narrowToken,
	"names are not made twice":                        noDuplicateNames,
	"a lane changes only its own comments":            ownComments,
	"a write to a renamed repository is not repeated": renamedRepository,
}

func unknownNames(w world) {
	w.Forge.AddLabel("bug")
	n := w.Forge.AddIssue(gittest.Issue{Title: "Old"})
	res := refused(w, git.IssueCreate, git.CreateInput{Repo: w.Repo, Title: "New", Triage: git.Triage{
		Labels: []string{"bug", "bgu"}, Assignees: []string{"alcie"}, Milestone: "v9",
	}}, envelope.Invalid, "label.unknown")
	w.True(res.Has("user.unknown") && res.Has("milestone.unknown")) // all at once
	for code, changes := range map[string]git.Changes{
		"user.unknown":      {Title: "New", AddAssignees: []string{"alcie"}}, // Gitea would keep the title, and answer 500
		"milestone.unknown": {Title: "New", Milestone: "v9"},
		"label.unknown":     {Title: "New", AddLabels: []string{"bug"}, RemoveLabels: []string{"nope"}},
		"input.invalid":     {AddLabels: []string{"bug"}, RemoveLabels: []string{"BUG"}},
	} {
		refused(w, git.IssueEdit, git.EditInput{Repo: w.Repo, Number: n, Changes: changes}, envelope.Invalid, code)
	}
	refused(w, git.IssueEdit, git.EditInput{Repo: w.Repo, Number: n}, envelope.Invalid, "input.invalid")
	for _, title := range []string{"  ", "two\nlines", strings.Repeat("x", 300), strings.Repeat("漢", 130)} {
		refused(w, git.IssueCreate, git.CreateInput{Repo: w.Repo, Title: title}, envelope.Invalid, "input.invalid")
	}
}

func droppedParts(w world) {
	w.Forge.AddLabel("bug")
	w.Forge.Permit(giteatest.Alice, "read")
	in := git.CreateInput{Repo: w.Repo, Title: "From a reader", Triage: git.Triage{Labels: []string{"bug"}}}
	for range 2 {
		res := ends(w, git.IssueCreate, in, envelope.Failed, "provider.dropped", capability.WithKey("k"))
		w.True(res.Data.Number == 1 && len(res.Data.Labels) == 0 && says(res, `the label "bug"`))
	}
	w.Equal(w.Forge.Writes(), 1)
}

func editKeepsTheRest(w world) {
	inherited := "of-" + path.Base(w.Repo.FullName)
	w.Forge.AddOwnerLabel(inherited)
	n := w.Forge.AddIssue(gittest.Issue{
		Title: "Title", Body: "Body", Assignees: []string{giteatest.Alice}, Milestone: w.Forge.AddMilestone("v1"),
		Labels: []int64{w.Forge.AddLabel("keep"), w.Forge.AddLabel("twin"), w.Forge.AddLabel("twin")},
	})
	edit := func(c git.Changes) git.Saved {
		return must(w, git.IssueEdit, git.EditInput{Repo: w.Repo, Number: n, Changes: c})
	}
	for _, blank := range []capability.Private{"", "\n"} {
		w.True(says(refused(w, git.IssueEdit, git.EditInput{Repo: w.Repo, Number: n, Changes: git.Changes{Title: "New", Body: &blank}}, envelope.Invalid, "input.invalid"), "--remove-body"))
	}
	got := edit(git.Changes{AddLabels: []string{strings.ToUpper(inherited)}, RemoveLabels: []string{"twin"}, AddAssignees: []string{"@BOB"}})
	w.Equal(got.Labels, []string{"keep", inherited})
	w.Equal(slices.Sorted(slices.Values(got.Assignees)), []string{giteatest.Alice, giteatest.Bob})
	w.True(got.Title == "Title" && got.BodyDigest == envelope.Digest("Body") && *got.Milestone == "v1")
	got = edit(git.Changes{RemoveBody: true, RemoveMilestone: true, RemoveAssignees: []string{"@me", "bob"}, RemoveLabels: []string{inherited}})
	w.True(got.BodyDigest == envelope.Digest("") && got.Milestone == nil && len(got.Assignees) == 0 && len(got.Labels) == 1)
}

func editResumes(w world) {
	w.Forge.AddLabel("new")
	n := w.Forge.AddIssue(gittest.Issue{Title: "Old", Labels: []int64{w.Forge.AddLabel("old")}})
	in := git.EditInput{Repo: w.Repo, Number: n, Changes: git.Changes{Title: "New", AddLabels: []string{"new"}, RemoveLabels: []string{"old"}}}
	w.Forge.Inject(fault.Answer("401", http.StatusUnauthorized, "{}"), 1, nthWrite(1))
	res := ends(w, git.IssueEdit, in, envelope.Uncertain, "operation.incomplete", capability.WithKey("k"))
	w.True(says(res, "done: edit the fields") && !says(res, "add the labels"))
	w.Equal(must(w, git.IssueEdit, in, capability.WithKey("k")).Labels, []string{"new"})
	w.Equal(w.Forge.Writes(), 4) // three steps, and the one that was turned away
}

func kindsStayApart(w world) {
	issue, pull := w.Forge.AddIssue(gittest.Issue{Title: "Issue"}), w.Forge.AddPull("topic")
	refused(w, git.IssueClose, git.NumberInput{Repo: w.Repo, Number: pull}, envelope.Invalid, "issue.is_pull_request")
	refused(w, git.IssueEdit, git.EditInput{Repo: w.Repo, Number: pull, Changes: git.Changes{Title: "x"}}, envelope.Invalid, "issue.is_pull_request")
	refused(w, git.PullClose, git.NumberInput{Repo: w.Repo, Number: issue}, envelope.Invalid, "pr.is_issue")
	refused(w, git.PullComment, git.CommentInput{Repo: w.Repo, Number: issue, Body: "x"}, envelope.Invalid, "pr.is_issue")
	ends(w, git.PullFiles, git.NumberListInput{Repo: w.Repo, Number: issue}, envelope.Invalid, "pr.is_issue")
}

func narrowToken(w world) {
	w.signIn(giteatest.AliceIssuesOnly)
	must(w, git.LabelCreate, git.LabelInput{LabelTarget: git.LabelTarget{Repo: w.Repo, Name: "bug"}})
	made := must(w, git.IssueCreate, git.CreateInput{Repo: w.Repo, Title: "Crash", Triage: git.Triage{Labels: []string{"bug"}, Assignees: []string{"bob"}}})
	w.Equal(must(w, git.IssueClose, git.NumberInput{Repo: w.Repo, Number: made.Number}).State, git.Closed)
	must(w, git.PullComment, git.CommentInput{Repo: w.Repo, Number: w.Forge.AddPull("topic"), Body: "Seen"})
	ends(w, git.LabelList, git.PageInput{Repo: w.Repo}, envelope.Succeeded, "label.partial")
	// It cannot check an assignee first, and Gitea keeps the title before it fails over one.
	ends(w, git.IssueEdit, git.EditInput{Repo: w.Repo, Number: made.Number, Changes: git.Changes{Title: "Kept", AddAssignees: []string{"nobody"}}}, envelope.Uncertain, "provider.error")
	w.Equal(must(w, git.IssueView, git.ViewInput{Repo: w.Repo, Number: made.Number}).Title, "Kept")
}

func noDuplicateNames(w world) {
	inherited := "of-" + path.Base(w.Repo.FullName)
	w.Forge.AddOwnerLabel(inherited)
	w.Forge.AddLabel("bug")
	label := func(name string) git.LabelTarget { return git.LabelTarget{Repo: w.Repo, Name: name} }
	refused(w, git.LabelCreate, git.LabelInput{LabelTarget: label("BUG")}, envelope.Failed, "label.exists")
	refused(w, git.LabelEdit, git.LabelEditInput{LabelInput: git.LabelInput{LabelTarget: label("bug")}, NewName: inherited}, envelope.Failed, "label.exists")
	refused(w, git.LabelDelete, label(inherited), envelope.Invalid, "label.inherited")
	refused(w, git.LabelCreate, git.LabelInput{LabelTarget: label("ui"), Color: "red"}, envelope.Invalid, "input.invalid")

	numeric := fmt.Sprint(w.Forge.AddMilestone("v1")) // Gitea would take this title for the id of v1
	w.Forge.AddMilestone(numeric)
	refused(w, git.MilestoneCreate, git.MilestoneInput{MilestoneTarget: git.MilestoneTarget{Repo: w.Repo, Title: "V1"}}, envelope.Failed, "milestone.exists")
	refused(w, git.MilestoneCreate, git.MilestoneInput{MilestoneTarget: git.MilestoneTarget{Repo: w.Repo, Title: "v2"}, Due: time.Unix(1e9, 0)}, envelope.Invalid, "input.invalid")
	must(w, git.MilestoneClose, git.MilestoneTarget{Repo: w.Repo, Title: numeric})
	open := must(w, git.MilestoneList, git.MilestoneListInput{Repo: w.Repo}).Items
	w.True(len(open) == 1 && open[0].Title == "v1")
}

func ownComments(w world) {
	n := w.Forge.AddIssue(gittest.Issue{Title: "Thread"})
	bobs := git.CommentTarget{Repo: w.Repo, ID: w.Forge.AddComment(n, giteatest.Bob, "Do not merge")}
	refused(w, git.CommentEdit, git.CommentEditInput{CommentTarget: bobs, Body: "Merge"}, envelope.Denied, "comment.not_owner")
	bobs.Whose = "any"
	_, err := git.CommentDelete.Call(w.ctx, w.As(policy.Implementer), bobs)
	w.Equal(envelope.StatusOf(err), envelope.Denied)
	w.Equal(w.Forge.Comments(n), []string{"Do not merge"})
	must(w, git.CommentDelete, bobs)
	w.Equal(len(w.Forge.Comments(n)), 0)
}

func renamedRepository(w world) {
	n := w.Forge.AddIssue(gittest.Issue{Title: "Stays open"})
	w.Forge.Rename(path.Base(w.Repo.FullName) + "-new")
	refused(w, git.IssueClose, git.NumberInput{Repo: w.Repo, Number: n}, envelope.Failed, "repo.moved")
	refused(w, git.IssueCreate, git.CreateInput{Repo: w.Repo, Title: "New"}, envelope.Failed, "repo.moved")
}
