package git_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// listed returns the numbers that a list gives, or its error.
func listed(t *testing.T, h *mosaictest.Harness, in git.ListInput) string {
	in.Repo = h.Repo
	res, err := git.IssueList.Call(t.Context(), h, in)
	if err != nil {
		return err.Error()
	}
	var numbers []int
	for _, issue := range res.Data.Items {
		numbers = append(numbers, issue.Number)
	}
	return fmt.Sprint(numbers)
}

func TestListFiltersAreResolvedWhateverTheTokenMaySee(t *testing.T) {
	for _, account := range []string{giteatest.Alice, giteatest.AliceIssuesOnly} {
		is, h := is.New(t), mosaictest.New(t)
		h.UseToken(h.Forge.Server.Tokens[account])
		bug, ui, owners := h.Forge.AddLabel("bug"), h.Forge.AddLabel("ui"), h.Forge.AddOwnerLabel("urgent")
		h.Forge.AddIssue(gittest.Issue{Title: "1", Labels: []int64{bug, ui}, Milestone: h.Forge.AddMilestone("Alpha")})
		h.Forge.AddIssue(gittest.Issue{Title: "2", Labels: []int64{bug, owners}, Author: giteatest.Bob})
		is.Equal(listed(t, h, git.ListInput{Labels: []string{"BUG"}}), "[2 1]")
		is.Equal(listed(t, h, git.ListInput{Labels: []string{"bug, ui"}}), "[1]")
		is.Equal(listed(t, h, git.ListInput{Labels: []string{"Urgent"}}), "[2]")
		is.Equal(listed(t, h, git.ListInput{Milestone: "alpha"}), "[1]")
		is.Equal(listed(t, h, git.ListInput{Author: "@bob"}), "[2]")
		for meant, in := range map[string]git.ListInput{"bug": {Labels: []string{"ui", "bgu"}}, "Alpha": {Milestone: "alpah"}, "bob": {Assignee: "bobb"}} {
			got := listed(t, h, in)
			is.True(strings.HasPrefix(got, "invalid") && strings.Contains(got, `did you mean "`+meant+`"`))
		}
	}
}

func TestListAllMissesNothingWhenAnIssueClosesBetweenPages(t *testing.T) {
	is := is.New(t)
	server := giteatest.Simulate(2)
	t.Cleanup(server.Stop)
	h := mosaictest.New(t, mosaictest.OnServer(server))
	for range 6 {
		h.Forge.AddIssue(gittest.Issue{Title: "open"})
	}
	closed := false
	h.Forge.Inject(fault.Drop, 1, func(r *http.Request) bool {
		if r.URL.Query().Get("page") != "1" && !closed {
			h.Forge.CloseIssue(6)
			closed = true
		}
		return false
	})
	is.Equal(listed(t, h, git.ListInput{Page: capability.Everything}), "[5 4 3 2 1]")
}

func TestAMalformedReplyIsNeverAnEmptyList(t *testing.T) {
	for _, f := range append(fault.All(), fault.Answer("[{}]", http.StatusOK, "[{}]"), fault.Answer("[] with no total", http.StatusOK, "[]")) {
		if f.Name == fault.Hang.Name {
			continue // it would take the whole deadline
		}
		t.Run(f.Name, func(t *testing.T) {
			t.Parallel()
			h := mosaictest.New(t)
			h.Forge.FailReads(f.After())
			res, _ := git.IssueList.Call(t.Context(), h, git.ListInput{Repo: h.Repo})
			is.New(t).True(res.Status == envelope.Unavailable || res.Has("provider.redirect"))
		})
	}
}
