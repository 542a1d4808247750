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
}

// Fixture is a forge, signed in as alice, with an empty repository.
type Fixture struct {
	Forge git.Forge
	Seeder
}

// Run checks a forge against the contract. open is called for each test.
func Run(t *testing.T, open func(t *testing.T) Fixture) {
	for name, test := range issueContract {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open(t))
		})
	}
}
