package git

import (
	"cmp"
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// MergeInput says which commit of which pull request to merge, and how.
type MergeInput struct {
	Repo
	Number       int         `json:"number" role:"target,positional" validate:"min=1" help:"Pull request number"`
	Head         string      `json:"head" role:"argument" validate:"required" help:"Full SHA of the commit that was reviewed"`
	Base         string      `json:"base" role:"argument" validate:"max=255" help:"Branch that it must merge into; required if the call needs an approval"`
	Method       MergeMethod `json:"method" role:"argument" validate:"omitempty,oneof=merge squash rebase fast-forward" help:"How to merge (default: the repository's usual way)"`
	DeleteBranch bool        `json:"deleteBranch" role:"argument" help:"Delete the head branch afterwards"`
}

// Canonicalize checks the SHA.
func (in *MergeInput) Canonicalize() error { return CanonicalSHA("head", &in.Head) }

// CheckApprovable requires the base, which an edit could otherwise change after the approval.
func (in *MergeInput) CheckApprovable() error {
	if in.Base == "" {
		return capability.Field{Name: "base"}.Invalid("is required when a person must approve the merge; pass --base with the branch that `git pr view` shows")
	}
	return nil
}

// into refuses a pull request whose base is not the one that the caller named.
func (in *MergeInput) into(base string) error {
	if in.Base != "" && in.Base != base {
		return envelope.Failed.New("pr.base_changed", "the base of #%d is %s, not %s; look at it again with `git pr view`", in.Number, base, in.Base)
	}
	return nil
}

// Merge is a merge that both the pull request and its base branch show.
type Merge struct {
	Pull
	// BaseSHA is the base branch's tip afterwards.
	BaseSHA       string `json:"baseSha"`
	BranchDeleted bool   `json:"branchDeleted"`
}

const (
	// mergeTimeout is long, because hanging up on a forge can leave a merge half made.
	mergeTimeout = 10 * time.Minute
	// conflictPatience is how long a forge may take to look for conflicts after a push.
	conflictPatience = 8 * time.Second
)

// PullMerge merges a pull request whose checks are green.
var PullMerge = defineMerge(false, capability.Spec{
	ID: "git.pr.merge", Summary: "Merge a pull request at a given commit, if its checks are green",
	Description: "It refuses a moved head; red, pending or absent checks; and every other blocker that `git pr view` shows. " +
		"It never schedules a merge, is not cancelled midway, and reads back both the pull request and the base branch.",
	Examples: []string{"mosaic git pr merge 7 --head 3f2a1c9e0b7d4a56c8e1f2a3b4c5d6e7f8091a2b --method squash --delete-branch"},
})

// PullMergeUnchecked is PullMerge for a repository without CI. It has an id of its own
// so that no grant waives checks by accident.
var PullMergeUnchecked = defineMerge(true, capability.Spec{
	ID: "git.pr.merge-unchecked", Summary: "Merge a pull request in a repository that has no CI",
	Description: "It is `git pr merge`, but accepts a commit on which no check has reported. Red and pending checks still stop it. " +
		"No packaged lane has it: grant it by its full id, scoped to the repositories without CI.",
	Examples: []string{"mosaic git pr merge-unchecked 7 --head 3f2a1c9e0b7d4a56c8e1f2a3b4c5d6e7f8091a2b"},
})

func defineMerge(unchecked bool, spec capability.Spec) capability.Capability[MergeInput, Merge] {
	spec = writing(spec, "write:repository")
	spec.Effect, spec.Destructive, spec.Timeout = capability.PrivilegedMutation, true, mergeTimeout
	return capability.DefineWrite(spec, func(ctx context.Context, w *capability.Write, forge Forge, in MergeInput) (Merge, error) {
		m := merger{forge, in, unchecked}
		merge, err := capability.Once(ctx, w, capability.Step[mergeMark, Merge]{Name: "merge", Prepare: m.prepare, Send: m.send, Find: m.find})
		if err == nil && in.DeleteBranch {
			merge.BranchDeleted = cleanUp(ctx, w, forge, in.FullName, merge.Pull)
		}
		return merge, err
	})
}

type merger struct {
	forge Forge
	MergeInput
	unchecked bool
}

// mergeMark holds the base branch's tip just before the merge.
type mergeMark struct {
	BaseSHA string      `json:"baseSha"`
	Method  MergeMethod `json:"method"`
}

func (m merger) prepare(ctx context.Context) (mergeMark, error) {
	for clock := capability.NewPoller(conflictPatience); ; {
		r, err := assess(ctx, m.forge, m.FullName, m.Number)
		if err == nil {
			err = cmp.Or(r.at(m.Head), m.into(r.Base), m.refusal(r))
		}
		// A conflict is the last blocker, so if it comes first it is the only one.
		if envelope.CodeOf(err) != codeConflict || !clock.Again(ctx) {
			return mergeMark{r.base.SHA, cmp.Or(m.Method, r.detail.Method)}, err
		}
		capability.Current(ctx).Progress("waiting for the forge to look for conflicts")
	}
}

func (m merger) refusal(r Readiness) (err error) {
	if !r.base.CanMerge {
		return envelope.Failed.New("provider.forbidden", "the forge does not let this token's user merge into %s; check the branch's protection", r.Base)
	}
	for _, b := range r.Blockers {
		if b.Code == CodeNoChecks && m.unchecked {
			continue
		}
		if b.Code == CodeNoChecks {
			b.Message += "; if it has none, an operator can grant `git pr merge-unchecked` for it"
		}
		err = envelope.Join(err, envelope.Failed.New(b.Code, "%s", b.Message))
	}
	return err
}

func (m merger) send(ctx context.Context, mark mergeMark) (Merge, error) {
	if err := m.forge.Merge(ctx, m.FullName, m.Number, m.Head, mark.Method); err != nil {
		return Merge{}, err
	}
	found, err := m.find(ctx, mark)
	if err == nil && len(found) == 0 {
		err = envelope.Uncertain.New("pr.merge_unconfirmed", "the forge accepted the merge, but the pull request and its base branch do not both show it")
	}
	if err != nil {
		return Merge{}, capability.Unconfirmed(err)
	}
	return found[0], nil
}

// find reads the base branch too: a forge that is interrupted can move it and still
// leave the pull request open, and a second merge would then apply the changes twice.
func (m merger) find(ctx context.Context, mark mergeMark) ([]Merge, error) {
	pull, err := m.forge.Pull(ctx, m.FullName, m.Number)
	if err != nil {
		return nil, err
	}
	if m.into(pull.Base) != nil {
		capability.Current(ctx).Note("pr.base_changed", "the base of #%d changed from %s to %s after it was checked; look at both branches before any other attempt", m.Number, m.Base, pull.Base)
		return nil, nil //nolint:nilerr // the note reports it, and no match leaves the merge uncertain
	}
	base, err := m.forge.Branch(ctx, m.FullName, pull.Base)
	if err != nil || base.SHA == mark.BaseSHA {
		return nil, err
	}
	if pull.State != Merged || pull.HeadSHA != m.Head || pull.MergeCommit == "" {
		capability.Current(ctx).Note("pr.base_moved", "%s moved from %s to %s while #%d was not merged at this head; the merge may be half made, so look at that branch before any other attempt",
			pull.Base, Short(mark.BaseSHA), Short(base.SHA), m.Number)
		return nil, nil
	}
	if base.SHA != pull.MergeCommit {
		if has, err := m.forge.Descends(ctx, m.FullName, base.SHA, pull.MergeCommit); err != nil || !has {
			return nil, err
		}
	}
	return []Merge{{Pull: pull.Pull, BaseSHA: base.SHA}}, nil
}
