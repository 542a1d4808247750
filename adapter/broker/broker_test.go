package broker_test

import (
	"net/http"
	"path/filepath"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/broker"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/transport/socket"
)

// stub is a broker whose good answer can be spoiled.
type stub struct {
	*broker.Invoker
	mu    sync.Mutex
	spoil func(*envelope.Raw)
	calls []envelope.Invocation
}

func newStub(t *testing.T) *stub {
	dir := t.TempDir()
	config := broker.Config{Socket: filepath.Join(dir, "broker.sock"), Catalog: capability.NewCatalog(git.Domain), PendingDir: filepath.Join(dir, "pending")}
	s := &stub{Invoker: broker.New(config)}
	l, err := socket.Listen(config.Socket)
	is.New(t).NoErr(err)
	server := &http.Server{Handler: s}
	go func() { _ = server.Serve(l) }()
	t.Cleanup(func() { _ = server.Close() })
	return s
}

func (s *stub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var call envelope.Invocation
	_ = json.UnmarshalRead(r.Body, &call)
	s.calls = append(s.calls, call)
	res := envelope.Answer(call.Request)
	res.ExecutionMode, res.IdentityTrust, res.Audit = envelope.Mosaicd, envelope.RuntimeVerified, envelope.Recorded("evt_1")
	res.IdempotencyKey, res.Data = call.Request.IdempotencyKey, []byte(`{"id":7}`)
	if s.spoil != nil {
		s.spoil(&res)
	}
	_ = json.MarshalWrite(w, res)
}

func (s *stub) set(spoil func(*envelope.Raw)) { s.mu.Lock(); s.spoil = spoil; s.mu.Unlock() }

var comment = git.CommentInput{Repo: git.Repo{Instance: "home", FullName: "a/b"}, Number: 1, Body: "text"}

func hangUp(*envelope.Raw) { panic(http.ErrAbortHandler) }

func TestTheBodyTravelsApartFromTheRequest(t *testing.T) {
	is, s := is.New(t), newStub(t)
	res, err := git.IssueComment.Call(t.Context(), s, comment, capability.WithKey("k"))
	is.NoErr(err)
	is.True(res.Data.ID == 7 && res.Audit == envelope.Recorded("evt_1") && res.IdentityTrust == envelope.RuntimeVerified)
	s.set(nil)
	is.Equal(s.calls[0].Request.Target, envelope.Scalars{"instance": "home", "repo": "a/b", "number": 1.0})
	is.Equal(len(s.calls[0].Request.Arguments), 0)
	is.Equal(s.calls[0].Input, envelope.Input{"body": []byte(`"text"`)})
}

func TestAReplyThatCannotBeTrustedIsNoSuccess(t *testing.T) {
	for name, spoil := range map[string]func(*envelope.Raw){
		"recorded without an id":    func(r *envelope.Raw) { r.Audit.EventID = "" },
		"recorded by nobody":        func(r *envelope.Raw) { r.Audit.Authority = "none" },
		"not recorded":              func(r *envelope.Raw) { r.Audit = envelope.Unrecorded() },
		"from local mode":           func(r *envelope.Raw) { r.ExecutionMode = envelope.LocalAdapter },
		"for another call":          func(r *envelope.Raw) { r.CorrelationID = "other" },
		"of another version":        func(r *envelope.Raw) { r.SchemaVersion = 2 },
		"with a made-up verdict":    func(r *envelope.Raw) { r.Status = "ok" },
		"at odds with its status":   func(r *envelope.Raw) { r.Status = envelope.Failed },
		"with data of another kind": func(r *envelope.Raw) { r.Data = []byte(`[]`) },
		"lost":                      hangUp,
	} {
		t.Run(name, func(t *testing.T) {
			is, s := is.New(t), newStub(t)
			s.set(spoil)
			read, _ := git.IssueView.Call(t.Context(), s, git.ViewInput{Repo: comment.Repo, Number: 1})
			is.Equal(read.Status, envelope.Unavailable)
			write, _ := git.IssueComment.Call(t.Context(), s, comment)
			is.True(write.Status == envelope.Uncertain && write.IdempotencyKey != "")
			is.True(!write.Audit.Recorded || write.Audit == envelope.Recorded("evt_1"))
			s.set(nil)
			is.Equal(len(s.calls), 2) // neither was sent again
		})
	}
}

func TestRunningAgainAfterALostReplyReusesTheKey(t *testing.T) {
	is, s := is.New(t), newStub(t)
	s.set(hangUp)
	lost, _ := git.IssueComment.Call(t.Context(), s, comment)
	s.set(nil)
	again, _ := git.IssueComment.Call(t.Context(), s, comment)
	is.Equal(again.IdempotencyKey, lost.IdempotencyKey)
	fresh, _ := git.IssueComment.Call(t.Context(), s, comment)
	is.True(fresh.IdempotencyKey != lost.IdempotencyKey) // once answered, the same text is a new comment
}

func TestARememberedKeyEndsOnceTheCallerKnowsBetter(t *testing.T) {
	closeIssue := func(s *stub, options ...capability.CallOption) string {
		req := envelope.NewRequest("git.issue.close")
		req.Target = envelope.Scalars{"instance": "home", "repo": "a/b", "number": 1}
		for _, option := range options {
			option(&req)
		}
		return s.Invoke(t.Context(), req, nil).IdempotencyKey
	}
	for name, then := range map[string]func(s *stub, key string){
		"the same key": func(s *stub, key string) { closeIssue(s, capability.WithKey(key)) },
		"a reconcile": func(s *stub, key string) {
			_, _ = operation.Reconcile.Call(t.Context(), s, operation.KeyInput{Key: key})
		},
		"an abandon":    func(s *stub, key string) { _, _ = operation.Abandon.Call(t.Context(), s, operation.KeyInput{Key: key}) },
		"a later write": func(s *stub, _ string) { _, _ = git.IssueComment.Call(t.Context(), s, comment) },
	} {
		s := newStub(t)
		s.set(hangUp)
		lost := closeIssue(s)
		is.New(t).Equal(closeIssue(s), lost)
		s.set(nil)
		if then(s, lost); closeIssue(s) == lost {
			t.Errorf("the key outlived %s", name)
		}
	}
}

func TestAKeyThatCannotBeRememberedIsNotUsed(t *testing.T) {
	res, _ := git.IssueComment.Call(t.Context(), broker.New(broker.Config{PendingDir: "/dev/null/pending"}), comment)
	is.New(t).True(res.Status == envelope.Unavailable && res.Has("ledger.unavailable"))
}
