package gittest

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

var issueContract = map[string]func(*testing.T, Fixture){
	"an issue reads back whole":            issueReadsBack,
	"a pull request is no issue":           pullIsNoIssue,
	"lists are paged":                      listsArePaged,
	"every filter filters":                 filtersFilter,
	"an unknown user is an error":          unknownUser,
	"comments are byte-exact":              commentsAreExact,
	"what is missing is not found":         missingIsNotFound,
	"a renamed repository gives its name":  renamedRepository,
	"labels and milestones are all listed": vocabularyIsComplete,
}

func (f Fixture) numbers(t *testing.T, q git.IssueQuery) []int {
	t.Helper()
	q.Limit = math.MaxInt32
	if q.State == "" {
		q.State = git.Open
	}
	list, err := f.Forge.Issues(t.Context(), f.FullName(), q)
	is.New(t).NoErr(err)
	numbers := []int{}
	for _, issue := range list.Items {
		numbers = append(numbers, issue.Number)
	}
	is.New(t).Equal(*list.Total, len(numbers))
	return numbers
}

func issueReadsBack(t *testing.T, f Fixture) {
	is := is.New(t)
	n := f.AddIssue(Issue{
		Title: "Crash ✗", Body: "line\r\n<!-- kept -->", Author: "bob", Assignees: []string{"alice"},
		Labels: []int64{f.AddLabel("needs review")}, Milestone: f.AddMilestone("v1"),
	})
	f.AddComment(n, "bob", "seen")
	issue, err := f.Forge.Issue(t.Context(), f.FullName(), n)
	is.NoErr(err)
	is.True(strings.HasSuffix(issue.URL, fmt.Sprint("/", n)))
	is.True(time.Since(issue.CreatedAt).Abs() < time.Hour && issue.UpdatedAt.Location() == time.UTC)
	is.Equal(issue, git.IssueDetail{Body: "line\r\n<!-- kept -->", Issue: git.Issue{
		Number: n, Title: "Crash ✗", State: git.Open, Author: "bob", Labels: []string{"needs review"}, Assignees: []string{"alice"},
		Milestone: new("v1"), CommentCount: 1, CreatedAt: issue.CreatedAt, UpdatedAt: issue.UpdatedAt, URL: issue.URL,
	}})
}

func pullIsNoIssue(t *testing.T, f Fixture) {
	is := is.New(t)
	issue, pull := f.AddIssue(Issue{Title: "issue"}), f.AddPull("topic")
	is.Equal(f.numbers(t, git.IssueQuery{State: git.AnyState}), []int{issue})
	_, err := f.Forge.Issue(t.Context(), f.FullName(), pull)
	is.Equal(envelope.CodeOf(err), "issue.is_pull_request")
}

func listsArePaged(t *testing.T, f Fixture) {
	is := is.New(t)
	const total = 56
	var want []int
	for range total {
		want = slices.Insert(want, 0, f.AddIssue(Issue{Title: "one of many"}))
	}
	is.Equal(f.numbers(t, git.IssueQuery{}), want)
	for _, limit := range []int{1, 30, 51, total, total + 1} {
		list, err := f.Forge.Issues(t.Context(), f.FullName(), git.IssueQuery{State: git.Open, Limit: limit})
		is.NoErr(err)
		is.Equal(len(list.Items), min(limit, total))
		is.Equal(list.Items[len(list.Items)-1].Number, want[len(list.Items)-1])
		is.Equal(*list.Total, total)
		is.Equal(list.Truncated, limit < total)
	}
}

func filtersFilter(t *testing.T, f Fixture) {
	is := is.New(t)
	inherited := "of-" + path.Base(f.FullName())
	bug, ui, comma, owners := f.AddLabel("bug"), f.AddLabel("ui"), f.AddLabel("a,b"), f.AddOwnerLabel(inherited)
	twinA, twinB, v1, v12 := f.AddLabel("twin"), f.AddLabel("twin"), f.AddMilestone("v1"), f.AddMilestone("v1,2")
	f.AddIssue(Issue{Title: "1", Labels: []int64{bug, twinA}, Milestone: v1})
	f.AddIssue(Issue{Title: "2", Labels: []int64{bug, ui, owners}, Assignees: []string{"bob"}})
	f.AddIssue(Issue{Title: "3", Labels: []int64{comma, twinB}, Author: "bob", Milestone: v12})
	f.AddIssue(Issue{Title: "4", Labels: []int64{bug}, Closed: true})
	set, err := f.Forge.Labels(t.Context(), f.FullName())
	is.NoErr(err)
	labelled := func(names ...string) (q git.IssueQuery) {
		for _, name := range names {
			matches := slices.DeleteFunc(slices.Clone(set.Labels), func(l git.Label) bool { return l.Name != name })
			q.Labels = append(q.Labels, git.Named[git.Label]{Name: name, Matches: matches})
		}
		return q
	}
	in := func(title string, id int64) git.IssueQuery {
		return git.IssueQuery{Milestone: git.Named[git.Milestone]{Name: title, Matches: []git.Milestone{{ID: id, Title: title}}}}
	}
	is.Equal(f.numbers(t, git.IssueQuery{}), []int{3, 2, 1})
	is.Equal(f.numbers(t, git.IssueQuery{State: git.Closed}), []int{4})
	is.Equal(f.numbers(t, labelled("bug")), []int{2, 1})
	is.Equal(f.numbers(t, labelled("bug", "ui")), []int{2})
	is.Equal(f.numbers(t, labelled("a,b")), []int{3})
	is.Equal(f.numbers(t, labelled("twin")), []int{3, 1})
	is.Equal(f.numbers(t, labelled(inherited)), []int{2})
	is.Equal(f.numbers(t, in("v1", v1)), []int{1})
	is.Equal(f.numbers(t, in("v1,2", v12)), []int{3})
	is.Equal(f.numbers(t, git.IssueQuery{Author: "BOB"}), []int{3})
	is.Equal(f.numbers(t, git.IssueQuery{Assignee: "bob"}), []int{2})
	is.Equal(f.numbers(t, git.IssueQuery{Since: time.Now().Add(-time.Hour)}), []int{3, 2, 1})
	is.Equal(f.numbers(t, git.IssueQuery{Since: time.Now().Add(time.Hour)}), []int{})
}

func unknownUser(t *testing.T, f Fixture) {
	is := is.New(t)
	for field, q := range map[string]git.IssueQuery{
		"author":   {Author: "alcie", Assignee: "bob"},
		"assignee": {Author: "bob", Assignee: "alcie"},
	} {
		q.State, q.Limit = git.Open, 30
		_, err := f.Forge.Issues(t.Context(), f.FullName(), q)
		is.Equal(envelope.CodeOf(err), "user.unknown")
		is.Equal(envelope.Classify(err, "").Field, field)
		is.True(strings.Contains(err.Error(), `did you mean "alice"`))
	}
}

func commentsAreExact(t *testing.T, f Fixture) {
	is := is.New(t)
	const body = "  a\r\nb\rc\x00\x1b[31m \ufeff e\u0301 🧩 <!-- x --> \n\n"
	n := f.AddIssue(Issue{Title: "thread"})
	none, err := f.Forge.Comments(t.Context(), f.FullName(), n)
	is.NoErr(err)
	is.Equal(len(none), 0)
	f.AddComment(n, "bob", "first")
	added, err := f.Forge.AddComment(t.Context(), f.FullName(), n, capability.Private(body))
	is.NoErr(err)
	is.Equal(added.Body, body)
	viewer, err := f.Forge.Viewer(t.Context())
	is.NoErr(err)
	is.Equal(added.Author, viewer)
	comments, err := f.Forge.Comments(t.Context(), f.FullName(), n)
	is.NoErr(err)
	is.Equal(comments[1:], []git.Comment{added})
}

func missingIsNotFound(t *testing.T, f Fixture) {
	is := is.New(t)
	_, noIssue := f.Forge.Issue(t.Context(), f.FullName(), 99)
	_, noRepo := f.Forge.Issues(t.Context(), "acme/missing", git.IssueQuery{State: git.Open, Author: "bob", Limit: 1})
	for _, err := range []error{noIssue, noRepo} {
		is.Equal(envelope.StatusOf(err), envelope.Failed)
		is.Equal(envelope.CodeOf(err), "provider.not_found")
	}
}

func renamedRepository(t *testing.T, f Fixture) {
	is := is.New(t)
	former, n := f.FullName(), f.AddIssue(Issue{Title: "stays"})
	f.Rename(path.Base(former) + "-new")
	_, read := f.Forge.Issue(t.Context(), former, n)
	_, write := f.Forge.AddComment(t.Context(), former, n, "text")
	for _, err := range []error{read, write} {
		is.Equal(envelope.StatusOf(err), envelope.Failed)
		is.True(strings.Contains(err.Error(), "is now "+f.FullName()))
	}
	comments, err := f.Forge.Comments(t.Context(), f.FullName(), n)
	is.NoErr(err)
	is.Equal(len(comments), 0)
}

func vocabularyIsComplete(t *testing.T, f Fixture) {
	is := is.New(t)
	const total = 53
	for i := range total {
		f.AddLabel(fmt.Sprint("label ", i))
		f.AddMilestone(fmt.Sprint("milestone ", i))
	}
	set, err := f.Forge.Labels(t.Context(), f.FullName())
	is.NoErr(err)
	is.Equal(len(slices.DeleteFunc(set.Labels, func(l git.Label) bool { return l.Inherited })), total)
	milestones, err := f.Forge.Milestones(t.Context(), f.FullName())
	is.NoErr(err)
	is.Equal(len(milestones), total)
}
