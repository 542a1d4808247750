package transfer

import (
	"context"
	"io"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/git"
)

// FetchInput names a repository to read.
type FetchInput struct {
	git.Repo
	Step Step `json:"step" role:"argument" validate:"omitempty,oneof=discover objects before-push" help:"The step of git's protocol, for the trail"`
}

// Canonicalize refuses a wiki.
func (in *FetchInput) Canonicalize() error { return refuseWiki(in.Repo) }

// Fetched says what was read. The default branch is looked up only outside a [Download].
type Fetched struct {
	Repo          string `json:"repo"`
	DefaultBranch string `json:"defaultBranch,omitzero"`
	SHA           string `json:"sha,omitzero"`
}

type downloadKey struct{}

type download struct {
	query Query
	reply io.ReadCloser
}

// Fetch allows one reading request of git.
var Fetch = capability.Define(capability.Spec{
	ID: "git.repo.fetch", Summary: "Read a repository, as git clone and git fetch do in a seat",
	Description: "In a seat, use git itself: each of its requests is one such call. Run directly, it shows the default branch and its commit.",
	Examples:    []string{"mosaic git repo fetch --repo acme/widgets"},
	Effect:      capability.Read, Credential: capability.SeatCredential, Scopes: []string{"read:repository"},
	Place: capability.BrokerOnly, NotATool: true, Timeout: 5 * time.Minute,
}, func(ctx context.Context, remote Remote, in FetchInput) (_ Fetched, err error) {
	if d, ok := ctx.Value(downloadKey{}).(*download); ok {
		d.reply, err = remote.Ask(ctx, in.FullName, d.query)
		return Fetched{Repo: in.FullName}, err
	}
	head, err := remote.Lookup(ctx, in.FullName, "HEAD")
	return Fetched{in.FullName, head.Target, head.SHA}, err
})

// Download makes query as a call of [Fetch] on an engine in this process. It returns the
// reply only once the trail holds the call. The caller closes it.
func Download(ctx context.Context, invoker capability.Invoker, repo git.Repo, query Query) (io.ReadCloser, error) {
	d := &download{query: query}
	if _, err := Fetch.Call(context.WithValue(ctx, downloadKey{}, d), invoker, FetchInput{repo, query.Step}); err != nil {
		if d.reply != nil {
			_ = d.reply.Close()
		}
		return nil, err
	}
	return d.reply, nil
}
