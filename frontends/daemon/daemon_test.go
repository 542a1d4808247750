package daemon_test

import (
	"bytes"
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/adapter/keyring"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/capability/secret"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/fault"
)

type rig struct {
	*mosaictest.Harness
	*is.I
	t        *testing.T
	ctx      context.Context
	operator capability.Invoker
	comment  git.CommentInput
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	h := mosaictest.New(t, mosaictest.Brokered())
	comment := git.CommentInput{Repo: h.Repo, Number: h.Forge.AddIssue(gittest.Issue{Title: "Thread"}), Body: "BODY-CANARY"}
	return &rig{h, is.New(t), t, t.Context(), h.As(mosaictest.Operator), comment}
}

// view returns the code with which a seat's read ends, or "".
func (r *rig) view(seat capability.Invoker) string {
	_, err := git.IssueView.Call(r.ctx, seat, git.ViewInput{Repo: r.Repo, Number: 1})
	return envelope.CodeOf(err)
}

// restart stops the daemon, runs statements on its database, and starts it again.
func (r *rig) restart(statements string) {
	r.NoErr(r.Daemon.Close())
	raw, err := sql.Open("sqlite", r.Daemon.State.Database())
	r.NoErr(err)
	_, err = raw.ExecContext(r.ctx, statements)
	r.NoErr(err)
	r.NoErr(raw.Close())
	r.NoErr(r.start(daemon.Config{}))
}

func (r *rig) start(config daemon.Config) error {
	config.StateDir = string(r.Daemon.State)
	if config.Host.FS == nil {
		config.Host = r.Host
	}
	d, err := daemon.Start(r.ctx, config)
	if err == nil {
		r.Daemon = d
		r.t.Cleanup(func() { r.NoErr(d.Close()) })
	}
	return err
}

func TestTheConnectionSaysWhoIsCalling(t *testing.T) {
	r := newRig(t)
	req, input, _ := git.IssueComment.Request(r.comment)
	req.ActorHint = envelope.ActorHint{Seat: "boss", Lane: policy.Orchestrator}
	res := r.As(policy.Reader).Invoke(r.ctx, req, input)
	r.True(res.Status == envelope.Denied && res.Has("identity.hint_ignored") && r.Forge.Calls() == 0)
	event, err := audit.EventView.Call(r.ctx, r.operator, audit.ViewInput{ID: res.Audit.EventID})
	r.NoErr(err)
	r.Equal(event.Data.Actor, policy.Actor{Kind: policy.Seat, Name: policy.Reader, Lane: policy.Reader})
}

func TestASeatStaysWithinWhatIsItsOwn(t *testing.T) {
	r := newRig(t)
	_, err := git.IssueComment.Call(r.ctx, r, r.comment, capability.WithKey("k"))
	r.NoErr(err)
	other := r.Seat("other", policy.Implementer)
	_, err = operation.Reconcile.Call(r.ctx, other, operation.KeyInput{Key: "k"})
	r.Equal(envelope.CodeOf(err), "operation.unknown")
	list, _ := operation.List.Call(r.ctx, other, operation.ListInput{})
	r.Equal(len(list.Data.Items), 0)

	_, err = policies.Apply.Call(r.ctx, r.operator, policies.ApplyInput{Document: policy.Document{
		SchemaVersion: 1, Grants: []policy.Rule{{Lanes: []string{"*"}, Capabilities: []string{"*"}}},
		Denies: []policy.Rule{{Lanes: []string{"*"}, Capabilities: []string{"git.issue.*"}, Scope: map[string][]string{"repo": {"acme/widgets"}}}},
	}})
	r.NoErr(err)
	_, err = audit.EventList.Call(r.ctx, other, audit.ListInput{})
	r.Equal(envelope.StatusOf(err), envelope.Denied)
	before := r.Forge.Calls()
	for repo := range strings.SplitSeq("ACME/Widgets|acme/x/../widgets|acme/%77idgets|acme%2fwidgets|acme/widgets/|acme/widgets.git|acme/widgets?|acme/widgets#| acme/widgets|acme/wıdgets|acme\\widgets", "|") {
		res, _ := git.IssueView.Call(r.ctx, other, git.ViewInput{Repo: git.Repo{Instance: "home", FullName: repo}, Number: 1})
		r.True(res.Status == envelope.Denied || res.Status == envelope.Invalid)
	}
	r.Equal(r.Forge.Calls(), before)
	_, err = policies.Rollback.Call(r.ctx, r.operator, policies.RollbackInput{})
	r.NoErr(err)
	r.Equal(r.view(other), "")
}

func TestANewDaemonGrantsNothing(t *testing.T) {
	r := newRig(t)
	r.restart(`DELETE FROM policies`)
	r.Equal(r.view(r), "policy.denied")
}

func TestSecrets(t *testing.T) {
	r := newRig(t)
	bobs := r.Forge.Server.Tokens[giteatest.Bob]
	own := secret.SetInput{NameInput: secret.NameInput{Name: "gitea-home", Seat: policy.Implementer}, URL: r.Forge.URL, Secret: bobs}
	for _, slip := range []secret.SetInput{
		{NameInput: secret.NameInput{Name: "gitea-hom"}, URL: own.URL, Secret: bobs}, {NameInput: own.NameInput, URL: own.URL + "/api/v1", Secret: bobs},
		{NameInput: secret.NameInput{Name: "embedding"}, URL: own.URL, Secret: bobs}, {NameInput: secret.NameInput{Name: "anthropic"}, URL: own.URL, Secret: bobs},
	} {
		res, err := secret.Set.Call(r.ctx, r.operator, slip)
		r.True(err == nil && res.Has("secret.unused"))
	}
	res, err := secret.Set.Call(r.ctx, r.operator, own)
	r.True(err == nil && !res.Has("secret.unused"))
	for _, seat := range []capability.Invoker{r, r.As(policy.Reviewer)} {
		_, err = git.IssueComment.Call(r.ctx, seat, r.comment)
		r.NoErr(err)
	}
	issue, _ := git.IssueView.Call(r.ctx, r, git.ViewInput{Repo: r.Repo, Number: 1, Comments: true})
	r.True(issue.Data.Comments[0].Author == giteatest.Bob && issue.Data.Comments[1].Author == giteatest.Alice) // its own wins

	files, _ := filepath.Glob(r.Daemon.State.Database() + "*")
	for _, path := range files {
		data, _ := os.ReadFile(path)
		info, _ := os.Stat(path)
		r.Equal(info.Mode().Perm(), os.FileMode(0o600))
		for _, canary := range []string{bobs.Reveal(), r.Token.Reveal(), string(r.comment.Body)} {
			r.True(!bytes.Contains(data, []byte(canary)))
		}
	}

	elsewhere := fault.NewProxy(r.Forge.URL)
	defer elsewhere.Close()
	r.WriteFile(r.Host.ConfigPath(), `{"instances": {"gitea": {"home": {"url": "`+elsewhere.URL+`"}}}}`)
	r.Equal(r.view(r), "credential.bound")
	r.restart(`UPDATE secrets SET url = '` + elsewhere.URL + `'`)
	r.Equal(r.view(r), "credential.damaged")
	r.Equal(elsewhere.Calls(), 0)
}

func TestACutOffTailNeedsAReceiptOrACheckpoint(t *testing.T) {
	r := newRig(t)
	res, _ := identity.Whoami.Call(r.ctx, r, capability.None{})
	checkpoint, _ := audit.TrailCheckpoint.Call(r.ctx, r.operator, capability.None{})
	r.restart(`DELETE FROM trail WHERE seq > 2; DELETE FROM trail_index WHERE seq > 2`)
	for range 10 { // the trail grows past the cut again
		r.view(r)
	}
	_, err := audit.TrailVerify.Call(r.ctx, r.operator, audit.VerifyInput{})
	r.NoErr(err)
	for _, in := range []audit.VerifyInput{{Receipts: []string{res.Audit.EventID}}, {Checkpoint: new(capability.Private("head  " + checkpoint.Data.Head + "\r\n"))}} {
		_, err = audit.TrailVerify.Call(r.ctx, r.operator, in)
		r.Equal(envelope.CodeOf(err), "audit.broken")
	}
}

func TestFollowShowsEachNewRecord(t *testing.T) {
	r := newRig(t)
	r.view(r)
	ctx, stop := context.WithCancel(r.ctx)
	var seen []string
	_, err := audit.EventList.Call(capability.WithProgress(ctx, func(p envelope.Progress) error {
		if seen = append(seen, string(p.Item)); len(seen) == 3 {
			stop()
		} else {
			r.view(r)
		}
		return nil
	}), r.operator, audit.ListInput{Following: capability.Following{Follow: true}, Filter: audit.Filter{Seat: policy.Implementer}})
	r.Equal(envelope.CodeOf(err), "call.cancelled")
	r.True(len(seen) == 3 && seen[1] != seen[2] && strings.Contains(seen[2], git.IssueView.ID))
}

func TestTheFolderAndItsKey(t *testing.T) {
	r := newRig(t)
	refused := func(config daemon.Config, want string) {
		err := r.start(config)
		r.True(err != nil && strings.Contains(err.Error(), want))
	}
	refused(daemon.Config{}, "another mosaicd")
	r.Equal(r.view(r), "") // and the first is unharmed
	r.NoErr(r.Daemon.Close())

	credentials := t.TempDir()
	r.NoErr(os.Rename(r.Daemon.State.KeyFile(), filepath.Join(credentials, "mosaicd.key")))
	refused(daemon.Config{}, "a database but no key")
	r.NoErr(keyring.Generate(filepath.Join(credentials, "other")))
	refused(daemon.Config{KeyFile: filepath.Join(credentials, "other")}, "another key")
	r.NoErr(r.start(daemon.Config{Host: registry.HostFrom(append(r.Host.Environ, "CREDENTIALS_DIRECTORY="+credentials))}))
	r.Equal(r.view(r), "")
}

func TestRestoreRefusesWhatIsNoBackup(t *testing.T) {
	r := newRig(t)
	r.WriteFile("empty.db", "")
	_, err := daemon.Restore(r.ctx, filepath.Join(r.Dir, "empty.db"), t.TempDir(), r.Daemon.State.KeyFile(), false)
	r.True(err != nil && strings.Contains(err.Error(), "not a whole database"))
}
