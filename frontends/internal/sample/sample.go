// Package sample fills a running mosaicd with a small team's afternoon, by real calls. The demo
// shows it, the dashboard's tests look at it, and the benchmark compares with it.
package sample

import (
	"context"
	"slices"

	"github.com/mosaicstack/mosaic/adapter/broker"
	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// Email is the address of the admin whom Fill makes.
const Email = "ada@example.test"

// Stage is a test, or a launch.Session.
type Stage interface {
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Site is a daemon that has a token for Forge, which it reaches through Network as the instance "home".
type Site struct {
	Stage
	State   daemon.State
	URL     string
	Forge   *giteatest.Repo
	Network *fault.Proxy
}

// Filled names what Fill has made.
type Filled struct {
	// Password is the admin's, and Token that of a session.
	Password, Token                                          redact.Secret
	Project, Mission, Approval, Conversation, Message, Skill string
	// Merge is the call that waits for approval.
	Merge git.MergeInput

	Site
	ctx     context.Context
	clients map[string]capability.Invoker
}

// Fill makes the data.
func (s Site) Fill(ctx context.Context) *Filled {
	f := &Filled{Site: s, ctx: ctx, Password: account.NewToken()[:16], clients: map[string]capability.Invoker{}}
	f.connect(Operator, broker.Config{Socket: s.State.OperatorSocket()})
	f.staff()
	f.forgeWork()
	f.missions()
	f.talk()
	return f
}

// Those who can call, besides the seats.
const (
	Operator = "operator"
	Admin    = "admin"
)

// As returns the client of a seat, of Operator or of Admin.
func (f *Filled) As(name string) capability.Invoker { return f.clients[name] }

func (f *Filled) connect(name string, config broker.Config) {
	client := broker.New(config)
	f.Cleanup(client.Close)
	f.clients[name] = client
}

// Call makes a call that must succeed.
func Call[In, Out any](f *Filled, as string, c capability.Capability[In, Out], in In, options ...capability.CallOption) Out {
	return expect(f, envelope.Succeeded, as, c, in, options...).Data
}

func expect[In, Out any](f *Filled, status envelope.Status, as string, c capability.Capability[In, Out], in In, options ...capability.CallOption) envelope.Result[Out] {
	res, err := c.Call(f.ctx, f.As(as), in, options...)
	if res.Status != status {
		f.Fatalf("the sample's %s by %s should be %s: %v", c.ID, as, status, err)
	}
	return res
}

// staff makes the seats and the admin, and has merges wait for a person.
func (f *Filled) staff() {
	doc := policy.Packaged()
	doc.Grants = slices.Insert(doc.Grants, 0,
		policy.Rule{Lanes: []string{policy.Orchestrator}, Capabilities: []string{git.PullMerge.ID}, Approval: true, ApprovalExpires: "24h"},
		policy.Rule{Lanes: []string{policy.Implementer}, Capabilities: []string{"log.entry.add"}})
	Call(f, Operator, policies.Apply, policies.ApplyInput{Document: doc})
	for seat, lane := range map[string]string{"builder-1": policy.Implementer, "builder-2": policy.Implementer, "critic": policy.Reviewer, "lead": policy.Orchestrator} {
		Call(f, Operator, identity.SeatCreate, identity.CreateInput{LaneInput: identity.LaneInput{SeatInput: identity.SeatInput{Seat: seat}, Lane: lane}})
		f.connect(seat, broker.Config{Socket: f.State.SeatSocket(seat)})
	}
	address := account.Address{Email: Email}
	Call(f, Operator, account.UserCreate, account.CreateInput{Profile: account.Profile{Address: address, Name: "Ada Okafor", Password: f.Password}, Role: policy.AdminRole})
	f.Token = redact.Secret(Call(f, Operator, account.SignIn, account.SignInInput{Address: address, Password: f.Password}).Token)
	f.connect(Admin, broker.Config{URL: f.URL, Token: func(context.Context) (redact.Secret, error) { return f.Token, nil }})
}
