//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
)

// waitUntil polls until done, and fails the test after a generous while.
func waitUntil(t *testing.T, what func() string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting: " + what())
		}
	}
}

// From an empty home, with a token that may touch issues and nothing else.
func TestFirstUse(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newShell(t)
	is.NoErr(os.RemoveAll(s.Host.ConfigDir()))
	inherited := "of-" + filepath.Base(s.Repo.FullName)
	n := s.Forge.AddIssue(gittest.Issue{Title: "The zebra crashes", Labels: []int64{s.Forge.AddLabel("bug"), s.Forge.AddOwnerLabel(inherited)}, Milestone: s.Forge.AddMilestone("v1")})
	s.Forge.AddIssue(gittest.Issue{Title: "Other"})
	pull := s.Forge.AddPull("topic")
	is.True(n == 1 && pull == 3)

	expect(t, s.call("doctor"), envelope.Failed)
	expect(t, s.piping(s.Forge.Server.Tokens[giteatest.AliceIssuesOnly].Reveal()+"\r\n").call("init", "--url", s.Forge.URL), envelope.Succeeded)
	expect(t, s.call("doctor"), envelope.Succeeded)
	for _, file := range []string{".claude/skills/mosaic/SKILL.md", ".config/mosaic/runtime/pi/goal-extension.ts", ".config/mosaic/SOUL.md"} {
		_, err := os.Stat(filepath.Join(s.Host.Home, file))
		is.NoErr(err)
	}
	s.Checkout()
	expect(t, s.call("git", "repo", "declare"), envelope.Succeeded)
	s.WriteFile("sub/note.md", strings.Repeat("0123456789abcde\n", capability.MaxText/16))
	s.Dir = filepath.Join(s.Dir, "sub")

	found := func(filter ...string) int {
		return len(dataOf[capability.List[git.Issue]](t, s.call(append([]string{"git", "issue", "list"}, filter...)...)).Items)
	}
	is.Equal(found("--all", "--state", "all", "--since", "2020-01-01"), 2)
	is.Equal(found("--label", "Bug", "--milestone", "V1", "--author", "alice"), 1)
	is.Equal(found("--label", inherited), 1)
	waitUntil(t, func() string { return "the search index" }, func() bool { return found("--search", "zebra") == 1 })
	for flag, code := range map[string]string{"--label": "label.unknown", "--milestone": "milestone.unknown", "--author": "user.unknown", "--assignee": "user.unknown"} {
		expect(t, s.call("git", "issue", "list", flag, "nope"), envelope.Invalid, code)
	}

	expect(t, s.call("git", "issue", "comment", "3", "--input", "note.md"), envelope.Invalid, "issue.is_pull_request")
	expect(t, s.call("git", "issue", "comment", "99", "--input", "note.md"), envelope.Failed, "provider.not_found")
	is.Equal(s.Forge.Writes(), 0)
	res := s.call("git", "issue", "comment", "1", "--input", "note.md") // exactly as large as is allowed
	is.True(res.IdentityTrust == envelope.LocalAsserted && res.Audit == envelope.Unrecorded())
	issue := dataOf[git.IssueDetail](t, s.call("git", "issue", "view", "1", "--comments"))
	is.Equal(envelope.Digest(issue.Comments[0].Body), dataOf[git.Posted](t, res).BodyDigest)

	s.Forge.Rename(filepath.Base(s.Repo.FullName) + "-renamed")
	_, stderr, code := s.text("git", "issue", "list")
	is.True(code == 4 && strings.Contains(stderr, "--repo "+s.Forge.FullName()))
}
