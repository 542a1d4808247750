// Package transfer makes git's own fetches and pushes capabilities, so that policy scopes
// them by repository and ref and a seat needs no token for them. Packs are too large for
// a request, so they travel beside the call: see [Download] and [Upload].
package transfer

import (
	"context"
	"io"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/git"
)

// Domain is this package's part of the catalog.
var Domain = capability.Domain{Capabilities: []capability.Entry{Fetch, Push}}

// Remote is one forge's git server, reached with one credential. Every error carries a verdict.
type Remote interface {
	// Lookup returns what the repository has under a full ref name, or under HEAD.
	Lookup(ctx context.Context, repo, name string) (Ref, error)
	// Ask passes on a query that changes nothing. The reply outlives ctx, and the caller closes it.
	Ask(ctx context.Context, repo string, query Query) (io.ReadCloser, error)
	// Receive sends updates with their pack, once. After an Uncertain error they may have landed.
	Receive(ctx context.Context, repo string, updates []Update, pack Pack) (Report, error)
}

// Ref is what a name stands for. SHA is empty if it has no object, and Target unless it is symbolic.
type Ref struct {
	SHA, Target string
}

// Query is one reading request of git's smart HTTP protocol.
type Query struct {
	Step Step
	// Protocol and Encoding are the request's Git-Protocol and Content-Encoding.
	Protocol, Encoding string
	// Body is nil unless Step is Objects.
	Body io.Reader
}

// Step is the part that a Query plays in a fetch or a push.
type Step string

// The steps.
const (
	// Discover opens a fetch.
	Discover Step = "discover"
	// Objects lists refs, negotiates or asks for a pack.
	Objects Step = "objects"
	// BeforePush lists the refs that a push starts from.
	BeforePush Step = "before-push"
)

// Update moves a ref. A SHA of zeros stands for a ref that does not exist.
type Update struct {
	Ref string `json:"ref" role:"target" validate:"required,max=1024" help:"The ref's full name, such as refs/heads/dev-1/fix"`
	Old string `json:"old" role:"argument" validate:"required" help:"The SHA that it has now; zeros if it is new"`
	New string `json:"new" role:"argument" validate:"required" help:"The SHA to give it; zeros to delete it"`
}

// Deletes reports whether u removes its ref.
func (u Update) Deletes() bool { return strings.Trim(u.New, "0") == "" }

// Pack is what accompanies the updates of a push.
type Pack struct {
	// Objects is the pack file. Nil stands for an empty one.
	Objects io.Reader
	// Shallow lists the commits at which the sender's history ends.
	Shallow []string
	// Atomic asks for all of the updates or none.
	Atomic bool
}

// Report is the server's answer to a push.
type Report struct {
	// Refusals has an entry for each ref that it answered: why it refused, or "" if it did not.
	Refusals map[string]string
	// Remarks is what its hooks printed.
	Remarks string
}

// ValidSHA reports whether sha is a whole SHA-1 or SHA-256 in lower case.
func ValidSHA(sha string) bool {
	return (len(sha) == 40 || len(sha) == 64) && strings.Trim(sha, "0123456789abcdef") == ""
}

// refuseWiki keeps out owner/name.wiki, which a forge serves as part of owner/name but a
// deny on owner/name would miss. The name is already in lower case.
func refuseWiki(repo git.Repo) error {
	if strings.HasSuffix(strings.TrimSuffix(repo.FullName, ".git"), ".wiki") {
		return capability.Field{Name: "repo"}.Invalid("names a wiki, which cannot be fetched or pushed through mosaic; use the forge's own pages")
	}
	return nil
}

// validRef follows git-check-ref-format(1), so that policy and the server read a name alike.
func validRef(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	return !strings.ContainsFunc(name, func(c rune) bool { return c <= ' ' || strings.ContainsRune("\x7f~^:?*[\\", c) }) &&
		!strings.Contains(name, "..") && !strings.Contains(name, "@{") && !strings.HasSuffix(name, ".")
}
