package git

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"testing"

	"github.com/matryer/is"
)

func TestOnlyChecksThatAllPassAreGreen(t *testing.T) {
	is, r := is.New(t), rand.New(rand.NewPCG(4, 1))
	states := []CheckState{Success, Success, Success, Skipped, Pending, Failure}
	for range 2000 {
		checks := make([]Check, r.IntN(5))
		for i := range checks {
			checks[i] = Check{Context: fmt.Sprint("job ", i), State: states[r.IntN(len(states))]}
		}
		required := [][]string{nil, {"job *"}, {"job 3"}}[r.IntN(3)]
		has := func(s CheckState) bool {
			return slices.ContainsFunc(checks, func(c Check) bool { return c.State == s })
		}
		want := Success
		switch {
		case has(Failure):
			want = Failure
		case has(Pending), required != nil && len(checks) == 0, slices.Contains(required, "job 3") && len(checks) < 4:
			want = Pending
		case len(checks) == 0:
			want = NoChecks
		}
		status := Summarize("sha", checks, required)
		is.Equal(status.State, want)
		is.Equal(status.Problem() == nil, want == Success)
	}
}

func TestACommentDoesNotLiftAVerdict(t *testing.T) {
	by := func(author string, verdict Verdict, commit string) Review {
		return Review{Standing: Standing{Author: author, Verdict: verdict, Commit: commit}}
	}
	is.New(t).Equal(standings([]Review{
		by("bob", Approve, "old"), by("eve", CommentOnly, "old"), by("bob", RequestChanges, "old"),
		by("bob", CommentOnly, "new"), by("eve", Approve, "new"), by("eve", Unsent, "new"),
	}, "new"), []Standing{{Author: "bob", Verdict: RequestChanges, Commit: "old", Stale: true}, {Author: "eve", Verdict: Approve, Commit: "new"}})
}

// A ref or a path goes into a URL's path, so none may lead out of its repository.
func FuzzNamesStayBelowTheirRepository(f *testing.F) {
	for _, seed := range []string{"main", "fix/é#1", "../x", "a/./b", ".", "/", "./a//b", "a/..", "././a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		stays := func(name string) bool { return name == "" || path.Clean("/repo/"+name) == "/repo/"+name }
		is.New(t).True(CheckRef("ref", name) != nil || stays(name))
		if canonicalPath("path", &name) == nil {
			again := name
			is.New(t).True(stays(name) && canonicalPath("path", &again) == nil && again == name)
		}
	})
}
