// Package transfertest holds the contract of a transfer.Remote, and a fake that passes it too.
package transfertest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/transfer"
)

// Main is the default branch of every repository here.
const Main = "refs/heads/main"

const absent = "0000000000000000000000000000000000000000"

// Fake is one repository, as the SHA of each ref. It is not safe for concurrent use.
type Fake map[string]string

// Lookup implements transfer.Remote.
func (f Fake) Lookup(_ context.Context, _, name string) (transfer.Ref, error) {
	if name == "HEAD" {
		return transfer.Ref{SHA: f[Main], Target: Main}, nil
	}
	return transfer.Ref{SHA: f[name]}, nil
}

// Ask implements transfer.Remote. It answers every query with the refs.
func (f Fake) Ask(context.Context, string, transfer.Query) (io.ReadCloser, error) {
	var refs strings.Builder
	for name, sha := range f {
		fmt.Fprintf(&refs, "%04x%s %s\n", len("0000 \n")+len(sha)+len(name), sha, name)
	}
	return io.NopCloser(strings.NewReader(refs.String() + "0000")), nil
}

// Receive implements transfer.Remote.
func (f Fake) Receive(_ context.Context, _ string, updates []transfer.Update, _ transfer.Pack) (transfer.Report, error) {
	report := transfer.Report{Refusals: map[string]string{}}
	for _, u := range updates {
		switch report.Refusals[u.Ref] = ""; {
		case u.Old != cmp.Or(f[u.Ref], absent):
			report.Refusals[u.Ref] = "failed to update ref"
		case u.Deletes():
			delete(f, u.Ref)
		default:
			f[u.Ref] = u.New
		}
	}
	return report, nil
}

// Run checks a remote whose repository has only Main, at the SHA-1 tip.
func Run(t *testing.T, remote transfer.Remote, repo, tip string) {
	const topic = "refs/heads/dev/topic"
	is := is.New(t)
	lookup := func(name string) transfer.Ref {
		ref, err := remote.Lookup(t.Context(), repo, name)
		is.NoErr(err)
		return ref
	}
	lands := func(from, to string) bool {
		report, err := remote.Receive(t.Context(), repo, []transfer.Update{{Ref: topic, Old: from, New: to}}, transfer.Pack{})
		is.NoErr(err)
		refusal, answered := report.Refusals[topic]
		is.True(answered)
		return refusal == ""
	}
	is.Equal(lookup("HEAD"), transfer.Ref{SHA: tip, Target: Main})
	is.Equal(lookup(topic), transfer.Ref{})
	is.True(lands(absent, tip))
	is.Equal(lookup(topic), transfer.Ref{SHA: tip})
	is.Equal(lookup("refs/heads/dev"), transfer.Ref{}) // a name is no prefix
	is.True(!lands(absent, tip))                       // the old SHA is stale

	reply, err := remote.Ask(t.Context(), repo, transfer.Query{Step: transfer.Discover})
	is.NoErr(err)
	refs, err := io.ReadAll(reply)
	is.NoErr(cmp.Or(err, reply.Close()))
	is.True(strings.Contains(string(refs), tip+" "+topic) && strings.HasSuffix(string(refs), "0000"))

	is.True(lands(tip, absent))
	is.Equal(lookup(topic), transfer.Ref{})
}
