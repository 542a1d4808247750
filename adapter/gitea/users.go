package gitea

import (
	"context"
	"net/url"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

type user struct {
	Login string `json:"login"`
}

func (u user) wellFormed() bool { return u.Login != "" }

func logins(users []user) (names []string) {
	for _, u := range users {
		names = append(names, u.Login)
	}
	return names
}

// Viewer implements git.Commenter.
func (c *Client) Viewer(ctx context.Context) (string, error) {
	viewer, err := get[user](ctx, c, resource{path: "/user"})
	if envelope.CodeOf(err) == codeForbidden {
		return "", envelope.Failed.New(codeForbidden, "the token may not ask who it is; give it the scope read:user")
	}
	return viewer.Login, err
}

// unknownUser finds out which user of q made a list answer 404, as a missing repository
// does too. It uses the list itself, since a narrow token may not look users up.
func (c *Client) unknownUser(ctx context.Context, repo string, q git.IssueQuery) error {
	issues := inRepo(repo, "/issues")
	recent, err := get[rows[issue]](ctx, c, issues.with(url.Values{"state": {"all"}, "limit": {"50"}}))
	if err != nil {
		return err
	}
	people, _ := get[rows[user]](ctx, c, inRepo(repo, "/assignees")) // only to suggest more names
	for _, i := range recent {
		people = append(append(people, i.User), i.Assignees...)
	}
	if q.Author != "" {
		_, err = c.read(ctx, issues.with(url.Values{"created_by": {q.Author}, "limit": {"1"}}))
		if envelope.CodeOf(err) == codeNotFound {
			return git.UnknownUser("author", q.Author, logins(people))
		}
	}
	if err != nil || q.Assignee == "" {
		return err
	}
	return git.UnknownUser("assignee", q.Assignee, logins(people))
}

type version struct {
	Version string `json:"version"`
}

func (v version) wellFormed() bool { return v.Version != "" }

// Version returns the server's version. Gitea checks the token on this route too.
func (c *Client) Version(ctx context.Context) (string, error) {
	v, err := get[version](ctx, c, resource{path: "/version"})
	return v.Version, err
}

// Assignees implements git.Vocabulary.
func (c *Client) Assignees(ctx context.Context, repo string) ([]string, error) {
	people, err := get[rows[user]](ctx, c, inRepo(repo, "/assignees"))
	if envelope.CodeOf(err) == codeForbidden {
		return nil, nil
	}
	return logins(people), err
}
