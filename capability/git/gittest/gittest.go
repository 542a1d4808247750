// Package gittest is the contract that every git.Forge must meet.
package gittest

import (
	"testing"

	"github.com/mosaicstack/mosaic/capability/git"
)

// Issue is an issue to seed.
type Issue struct {
	Title     string   `json:"title"`
	Body      string   `json:"body"`
	Labels    []int64  `json:"labels"`
	Milestone int64    `json:"milestone"`
	Assignees []string `json:"assignees"`
	Closed    bool     `json:"closed"`
	// Author is "alice", which is the default, or "bob".
	Author string `json:"-"`
}

// Seeder fills a new repository, which the users alice and bob can write to.
type Seeder interface {
	FullName() string
	AddIssue(seed Issue) (number int)
	AddPull(branch string) (number int)
	AddLabel(name string) (id int64)
	AddOwnerLabel(name string) (id int64)
	AddMilestone(title string) (id int64)
	AddComment(number int, author, body string) (id int64)
	Rename(name string)
	// Commit writes files, given as pairs of path and content, to a branch. A new branch starts at main.
	Commit(branch string, files ...string) (sha string)
	OpenPull(head, base string) (number int)
	// SetStatus takes the forge's own word for a state.
	SetStatus(sha, context, state string)
	// Protect makes a branch require approvals and checks.
	Protect(branch string, approvals int, contexts ...string)
	// AddReview reviews as bob. event is APPROVED, REQUEST_CHANGES, COMMENT or PENDING.
	AddReview(number int, sha, event string)
}

// Fixture is a forge, signed in as alice, with an empty repository.
type Fixture struct {
	Forge git.Forge
	Seeder
}

// Run checks a forge against the contract. open is called for each test.
func Run(t *testing.T, open func(t *testing.T) Fixture) {
	for _, contract := range []map[string]func(*testing.T, Fixture){issueContract, pullContract, repoContract} {
		for name, test := range contract {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, open(t))
			})
		}
	}
}
