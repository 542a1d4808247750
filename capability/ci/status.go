package ci

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/policy"
)

// Subject names a commit, by a pull request or by a ref.
type Subject struct {
	PR  int    `json:"pr" role:"target" validate:"min=0" help:"Pull request whose head is meant"`
	Ref string `json:"ref" role:"target" help:"Branch, tag or commit that is meant"`
}

// Canonicalize refuses both at once.
func (s *Subject) Canonicalize() error {
	if s.PR != 0 && s.Ref != "" {
		return envelope.Invalid.New("input.invalid", "give either --pr or --ref, not both").At("ref")
	}
	return git.CheckRef("ref", s.Ref)
}

func (s Subject) given() bool { return s != Subject{} }

func (s Subject) status(ctx context.Context, forge git.Forge, repo string) (git.Status, error) {
	if s.PR == 0 {
		sha, checks, err := checksOf(ctx, forge, repo, s.Ref)
		return git.Summarize(sha, checks, nil), err
	}
	pull, err := forge.Pull(ctx, repo, s.PR)
	if err != nil {
		return git.Status{}, err
	}
	status, _, err := git.StatusOf(ctx, forge, repo, pull.Pull)
	return status, err
}

// checksOf also takes a ref's full name, as hooks and CI give it. The forge knows only short ones,
// and prefers a branch to a tag.
func checksOf(ctx context.Context, forge git.Forge, repo, ref string) (string, []git.Check, error) {
	if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		branch, err := forge.Branch(ctx, repo, name)
		if ref = branch.SHA; err != nil {
			return "", nil, err
		}
	} else if name, ok := strings.CutPrefix(ref, "refs/tags/"); ok {
		_, err := forge.Branch(ctx, repo, name)
		if ref = name; envelope.CodeOf(err) != git.CodeNotFound {
			return "", nil, cmp.Or[error](err, envelope.Invalid.New("input.invalid", "a branch has that tag's name too; give the tag's commit instead").At("ref"))
		}
	}
	return forge.Checks(ctx, repo, ref)
}

// commit returns the commit's SHA, or "" if none is named.
func (s Subject) commit(ctx context.Context, forge git.Forge, repo string) (sha string, err error) {
	if s.PR != 0 {
		pull, err := forge.Pull(ctx, repo, s.PR)
		return pull.HeadSHA, err
	}
	if s.Ref != "" {
		sha, _, err = checksOf(ctx, forge, repo, s.Ref)
	}
	return sha, err
}

// StatusInput names a commit.
type StatusInput struct {
	git.Repo
	Subject
}

// Canonicalize requires a subject.
func (in *StatusInput) Canonicalize() error {
	if !in.given() {
		return envelope.Invalid.New("input.invalid", "name a commit with --pr N or --ref REF").At("ref")
	}
	return nil
}

// StatusView reads a commit's checks.
var StatusView = capability.Define(with(capability.Read, capability.Spec{
	ID: "ci.status.view", Summary: "Show a commit's checks, and what they come to",
	Description: "It succeeds whatever the state is: success, failure, pending or none. For an exit code that means green, use `ci status wait`.",
	Examples:    []string{"mosaic ci status view --pr 7", "mosaic ci status view --ref main --format json"},
}), func(ctx context.Context, forge git.Forge, in StatusInput) (git.Status, error) {
	return in.status(ctx, forge, in.FullName)
})

// SetInput is a report about a commit.
type SetInput struct {
	StatusInput
	Context     string         `json:"context" role:"target" validate:"required,max=250" help:"Name of the check"`
	State       git.CheckState `json:"state" role:"target" validate:"required,oneof=success failure pending" help:"What it reports"`
	Description string         `json:"description" role:"argument" validate:"max=250" help:"One line of detail"`
	URL         string         `json:"url" role:"argument" help:"Link to more"`
}

// Canonicalize trims the texts and checks the link.
func (in *SetInput) Canonicalize() error {
	if link, err := url.Parse(in.URL); in.URL != "" && (err != nil || link.Scheme != "http" && link.Scheme != "https" || link.Host == "" || link.User != nil) {
		return envelope.Invalid.New("input.invalid", "url must start with http:// or https://, and hold no password").At("url")
	}
	return envelope.Join(git.CanonicalLine("context", &in.Context), git.CanonicalLine("description", &in.Description))
}

// Reported is a check as it was set on a commit.
type Reported struct {
	git.Check
	SHA string `json:"sha"`
}

// setMark is the commit, and its newest report just before the send.
type setMark struct {
	SHA   string `json:"sha"`
	After int64  `json:"after"`
}

// StatusSet reports on a commit.
var StatusSet = capability.DefineWrite(with(capability.BoundedMutation, capability.Spec{
	ID: "ci.status.set", Summary: "Set one check of a commit", Access: policy.Named, Destructive: true,
	Description: "Whoever may do this can turn a commit green, so only a grant of the full id allows it, and of the packaged lanes only the orchestrator has one.",
	Examples:    []string{"mosaic ci status set --pr 7 --context gates/licence --state success --description 'No new licences'"},
}), func(ctx context.Context, w *capability.Write, forge git.Forge, in SetInput) (Reported, error) {
	want := git.Check{State: in.State, Context: in.Context, Description: in.Description, URL: in.URL}
	is := func(m setMark, got git.Check) bool { id := got.ID; got.ID = 0; return id > m.After && got == want }
	return capability.Once(ctx, w, capability.Step[setMark, Reported]{
		Name: "set the check",
		Prepare: func(ctx context.Context) (setMark, error) {
			status, err := in.status(ctx, forge, in.FullName)
			m := setMark{SHA: status.SHA}
			for _, check := range status.Checks {
				m.After = max(m.After, check.ID)
			}
			return m, err
		},
		Send: func(ctx context.Context, m setMark) (Reported, error) {
			check, err := forge.SetCheck(ctx, in.FullName, m.SHA, want)
			if !is(m, check) {
				err = cmp.Or(err, mismatch("check"))
			}
			return Reported{check, m.SHA}, err
		},
		Find: func(ctx context.Context, m setMark) (found []Reported, _ error) {
			_, checks, err := forge.Checks(ctx, in.FullName, m.SHA)
			for _, check := range checks {
				if is(m, check) {
					found = append(found, Reported{check, m.SHA})
				}
			}
			return found, err
		},
		Ref: func(r Reported) string { return r.SHA + "/" + strconv.FormatInt(r.ID, 10) },
	})
})

func mismatch(what string) error {
	return envelope.Uncertain.New("provider.mismatch", "the provider answered with another %s than was asked for", what)
}
