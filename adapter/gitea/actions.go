package gitea

import (
	"context"
	"net/url"
	"sync"

	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Actions is Gitea's own CI. Its API can neither restart nor cancel a run, and gives
// logs by job, so a job is what it reports as a step.
type Actions struct {
	client *Client
	// seen holds the id of each run that has been listed, by its runKey.
	seen sync.Map
}

type runKey struct {
	repo   string
	number int
}

var _ ci.Provider = (*Actions)(nil)

// Actions returns the server's CI.
func (c *Client) Actions() *Actions { return &Actions{client: c} }

// Name implements ci.Provider.
func (*Actions) Name() string { return "Gitea Actions" }

// explain names the cause of a refusal if it is that Actions is off, which Gitea words as
// a lack of permission.
func (a *Actions) explain(ctx context.Context, repo string, err error) error {
	if envelope.CodeOf(err) != codeForbidden {
		return err
	}
	if found, _ := get[repository](ctx, a.client, inRepo(repo, "")); found.HasActions == nil || *found.HasActions {
		return err
	}
	return envelope.Unavailable.New("ci.disabled", "Gitea Actions is off for %s; turn it on in the repository's settings, or name its CI under ci in topology.json", repo)
}

// list returns the runs that Gitea selects for query and keep accepts. Gitea allows it
// only to the repository's owner.
func (a *Actions) list(ctx context.Context, repo string, query url.Values, limit int, keep func(ci.Run) bool) (ci.Runs, error) {
	list, err := listing[run, ci.Run]{
		resource: inRepo(repo, "/actions/runs").with(query), limit: limit, open: openWrapped[run],
		keep: func(r run) (ci.Run, bool) {
			a.seen.Store(runKey{repo, r.Number}, r.ID)
			converted := r.convert()
			return converted, keep(converted)
		},
	}.fetch(ctx, a.client)
	return ci.Runs{List: list}, err
}

// Runs implements ci.Reader.
func (a *Actions) Runs(ctx context.Context, repo string, q ci.Query) (ci.Runs, error) {
	runs, err := a.list(ctx, repo, url.Values{"branch": {q.Branch}, "head_sha": {q.Commit}}, q.Limit, q.Matches)
	if envelope.CodeOf(err) == codeForbidden {
		return a.glimpse(ctx, repo, q.Commit, q.Limit, q.Matches)
	}
	return runs, err
}

// Active implements ci.Reader.
func (a *Actions) Active(ctx context.Context, repo, commit string) (ci.Runs, error) {
	active := func(r ci.Run) bool { return r.State.Active() }
	runs, err := a.list(ctx, repo, url.Values{"status": {"waiting", "queued", "in_progress"}}, maxRows, active)
	if envelope.CodeOf(err) == codeForbidden {
		return a.glimpse(ctx, repo, commit, maxRows, active)
	}
	return runs, err
}
