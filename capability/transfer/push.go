package transfer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/engine"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/policy"
)

// PushInput is one ref of a push.
type PushInput struct {
	git.Repo
	Update
}

// Canonicalize refuses a wiki.
func (in *PushInput) Canonicalize() error { return refuseWiki(in.Repo) }

// Canonicalize checks the ref and both SHAs. Refs of other kinds are refused because
// forges act on them: a push to refs/for/main opens a pull request.
func (u *Update) Canonicalize() error {
	u.Old, u.New = strings.ToLower(u.Old), strings.ToLower(u.New)
	under := func(prefix string) bool { return strings.HasPrefix(u.Ref, prefix) }
	switch {
	case !validRef(u.Ref) || !slices.ContainsFunc([]string{"refs/heads/", "refs/tags/", "refs/notes/"}, under):
		return capability.Field{Name: "ref"}.Invalid("must be a valid name under refs/heads/, refs/tags/ or refs/notes/")
	case !ValidSHA(u.Old):
		return capability.Field{Name: "old"}.Invalid("must be a whole SHA")
	case !ValidSHA(u.New) || len(u.New) != len(u.Old):
		return capability.Field{Name: "new"}.Invalid("must be a whole SHA")
	}
	return nil
}

// Push moves one ref.
var Push = capability.DefineWrite(capability.Spec{
	ID: "git.repo.push", Summary: "Move a ref, as git push does in a seat",
	Description: "In a seat, use git itself: each ref that it pushes is one such call. Run directly, it sends no objects, so the forge must have the commit. " +
		"The default branch, tags and deleting each need a grant with that permit.",
	Examples: []string{"mosaic git repo push --repo acme/widgets --ref refs/heads/dev-1/fix --old $OLD_SHA --new $NEW_SHA"},
	Effect:   capability.BoundedMutation, Credential: capability.SeatCredential, Scopes: []string{"write:repository"},
	Place: capability.BrokerOnly, NotATool: true, Destructive: true, Timeout: time.Hour,
}, func(ctx context.Context, w *capability.Write, remote Remote, in PushInput) (Update, error) {
	share := shareOf(ctx)
	return capability.Once(ctx, w, capability.Step[capability.None, Update]{
		Name: "push the ref",
		Prepare: func(ctx context.Context) (capability.None, error) {
			return capability.None{}, requirePermits(ctx, in.Update, func() (Ref, error) { return share.head(ctx, remote, in.FullName) })
		},
		Foresee: func(ctx context.Context) error {
			ref, err := remote.Lookup(ctx, in.FullName, in.Ref)
			if now := cmp.Or(ref.SHA, strings.Repeat("0", len(in.Old))); err == nil && now != in.Old {
				err = envelope.Failed.New("push.rejected", "%s is at %s, not at --old; fetch it, and push from there", in.Ref, now)
			}
			return err
		},
		Send: func(ctx context.Context, _ capability.None) (Update, error) {
			report, err := share.send(ctx, remote, in)
			if err != nil {
				return Update{}, err
			}
			return in.Update, report.verdict(in.Ref)
		},
		Find: func(ctx context.Context, _ capability.None) ([]Update, error) {
			ref, err := remote.Lookup(ctx, in.FullName, in.Ref)
			if err != nil || ref.SHA != in.New && (ref.SHA != "" || !in.Deletes()) {
				return nil, err
			}
			return []Update{in.Update}, nil
		},
	})
})

func requirePermits(ctx context.Context, u Update, head func() (Ref, error)) error {
	if u.Deletes() {
		if err := engine.Require(ctx, policy.DeleteRef, "this deletes "+u.Ref); err != nil {
			return err
		}
	}
	if strings.HasPrefix(u.Ref, "refs/tags/") {
		return engine.Require(ctx, policy.Tags, u.Ref+" is a tag")
	}
	switch ref, err := head(); {
	case err != nil:
		return err
	case ref.Target == "" || ref.SHA == "": // an unborn HEAD has a target, but yields to the first branch pushed
		return engine.Require(ctx, policy.DefaultBranch, "the repository has no default branch yet, so "+u.Ref+" could become it")
	case strings.EqualFold(ref.Target, u.Ref): // some servers' file systems ignore case
		return engine.Require(ctx, policy.DefaultBranch, u.Ref+" is the default branch")
	}
	return nil
}

func (r Report) verdict(ref string) error {
	switch refusal, answered := r.Refusals[ref]; {
	case !answered:
		return envelope.Uncertain.New("provider.malformed", "the forge's reply to the push says nothing of %s", ref)
	case refusal != "":
		return envelope.Failed.New("push.rejected", "the forge refused the push").Quoting(refusal)
	}
	return nil
}
