package gitea

import (
	"context"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

type repository struct {
	FullName      string    `json:"full_name"`
	Description   string    `json:"description"`
	DefaultBranch string    `json:"default_branch"`
	Private       bool      `json:"private"`
	Archived      bool      `json:"archived"`
	HasActions    *bool     `json:"has_actions"`
	OpenIssues    int       `json:"open_issues_count"`
	OpenPulls     int       `json:"open_pr_counter"`
	UpdatedAt     time.Time `json:"updated_at"`
	URL           string    `json:"html_url"`
	CloneURL      string    `json:"clone_url"`
	Permissions   struct {
		Admin bool `json:"admin"`
		Push  bool `json:"push"`
	} `json:"permissions"`
}

func (r repository) id() string       { return r.FullName }
func (r repository) wellFormed() bool { return r.FullName != "" }

func (r repository) convert() git.Repository {
	out := git.Repository{
		FullName: r.FullName, Description: r.Description, DefaultBranch: r.DefaultBranch, Private: r.Private, Archived: r.Archived,
		Permission: "read", OpenIssues: r.OpenIssues, OpenPulls: r.OpenPulls, UpdatedAt: r.UpdatedAt.UTC(), URL: r.URL, CloneURL: r.CloneURL,
	}
	if r.Permissions.Admin {
		out.Permission = "admin"
	} else if r.Permissions.Push {
		out.Permission = "write"
	}
	return out
}

// Repository implements git.RepoReader.
func (c *Client) Repository(ctx context.Context, repo string) (git.Repository, error) {
	found, err := get[repository](ctx, c, inRepo(repo, ""))
	return found.convert(), err
}

// Repositories implements git.RepoReader.
func (c *Client) Repositories(ctx context.Context, owner string, limit int) (capability.List[git.Repository], error) {
	if owner == "" {
		return first(ctx, c, resource{path: "/user/repos"}, limit, repository.convert)
	}
	list, err := first(ctx, c, resource{path: "/users/" + owner + "/repos"}, limit, repository.convert)
	if envelope.CodeOf(err) == codeNotFound {
		err = envelope.Invalid.New("user.unknown", "no user or organisation is named %s, or this token cannot see it; `mosaic git repo list` shows those that you work with", owner).At("owner")
	}
	return list, err
}

type branch struct {
	Name   string `json:"name"`
	Commit struct {
		SHA       string    `json:"id"`
		Message   string    `json:"message"`
		Timestamp time.Time `json:"timestamp"`
	} `json:"commit"`
	Protected         bool     `json:"protected"`
	RequiredApprovals int      `json:"required_approvals"`
	RequiresChecks    bool     `json:"enable_status_check"`
	Contexts          []string `json:"status_check_contexts"`
	CanMerge          bool     `json:"user_can_merge"`
}

func (b branch) id() string       { return b.Name }
func (b branch) wellFormed() bool { return b.Name != "" && b.Commit.SHA != "" }

func (b branch) convert() git.Branch {
	subject, _, _ := strings.Cut(b.Commit.Message, "\n")
	out := git.Branch{
		Name: b.Name, SHA: b.Commit.SHA, Subject: subject, CommittedAt: b.Commit.Timestamp.UTC(),
		Protected: b.Protected, RequiredApprovals: b.RequiredApprovals, CanMerge: b.CanMerge,
	}
	for _, pattern := range b.Contexts {
		if b.RequiresChecks {
			out.RequiredChecks = append(out.RequiredChecks, starred(pattern))
		}
	}
	return out
}

// starred widens one of Gitea's globs to a pattern that has only *. Gitea itself holds
// a merge to the exact one.
func starred(glob string) string {
	if i := strings.IndexAny(glob, `?[{\`); i >= 0 {
		return glob[:i] + "*"
	}
	return glob
}

func branchAt(repo, name string) resource {
	return inRepo(repo, "/branches/%s", escapePath(name)).named("the branch %s", name)
}

// Branches implements git.Brancher.
func (c *Client) Branches(ctx context.Context, repo string, limit int) (capability.List[git.Branch], error) {
	return first(ctx, c, inRepo(repo, "/branches"), limit, branch.convert)
}

// Branch implements git.Brancher. It is also the one route on which a mere writer sees
// the branch's protection.
func (c *Client) Branch(ctx context.Context, repo, name string) (git.Branch, error) {
	found, err := get[branch](ctx, c, branchAt(repo, name))
	return found.convert(), err
}

// DeleteBranch implements git.Brancher.
func (c *Client) DeleteBranch(ctx context.Context, repo, name string) error {
	return c.remove(ctx, branchAt(repo, name))
}

type comparison struct {
	Ahead *int `json:"total_commits"`
}

func (c comparison) wellFormed() bool { return c.Ahead != nil }

// Descends implements git.Brancher.
func (c *Client) Descends(ctx context.Context, repo, commit, ancestor string) (bool, error) {
	found, err := get[comparison](ctx, c, inRepo(repo, "/compare/%s...%s", commit, ancestor))
	return err == nil && *found.Ahead == 0, err
}
