package coord_test

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/store"
	"github.com/mosaicstack/mosaic/adapter/store/storetest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/engine"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/policy"
)

// These tests cover brain too. They use the real engine and store, on the database that storetest selects.

// world is a broker at the site "home", with no timed jobs.
type world struct {
	*is.I
	t      *testing.T
	store  brain.Store
	engine *engine.Engine
}

// caller is one actor in a world.
type caller struct {
	*world
	capability.Invoker
}

func newWorld(t *testing.T, grants ...policy.Rule) (operator caller) {
	t.Parallel()
	return worldOn(t, storetest.New(t).Open(t), grants...)
}

func worldOn(t *testing.T, db *store.DB, grants ...policy.Rule) (operator caller) {
	doc := policy.Packaged()
	doc.Grants = append(doc.Grants, grants...)
	rules := policy.New(doc, 1)
	trail, err := db.Trail(t.Context(), make([]byte, 32))
	w := &world{I: is.New(t), t: t, store: db.Brain()}
	w.NoErr(err)
	w.engine = engine.New(engine.Config{
		Catalog: capability.NewCatalog(brain.Domain, coord.Domain), Policy: func() *policy.Policy { return rules }, Ledger: db.Ledger(), Trail: trail,
		Ports: capability.Ports{capability.Provide(func(_ context.Context, call *capability.Invocation) (brain.Desk, error) {
			return brain.Desk{Store: w.store, Actor: call.Actor, Policy: rules, OwnSite: func() (string, error) { return "home", nil }}, nil
		})},
	})
	return w.as(policy.Operator, "root", "")
}

func (w *world) as(kind policy.Kind, name, lane string) caller {
	return caller{w, w.engine.As(policy.Actor{Kind: kind, Name: name, Lane: lane})}
}

func (w *world) user(name string) caller { return w.as(policy.User, name, policy.UserRole) }

func (w *world) seat(lane string) caller { return w.as(policy.Seat, lane, lane) }

func must[In, Out any](by caller, c capability.Capability[In, Out], in In, options ...capability.CallOption) Out {
	by.t.Helper()
	res, err := c.Call(by.t.Context(), by, in, options...)
	if err != nil {
		by.t.Fatalf("%s: %v", c.ID, err)
	}
	return res.Data
}

func refused[In, Out any](by caller, code string, c capability.Capability[In, Out], in In) {
	by.t.Helper()
	if _, err := c.Call(by.t.Context(), by, in); envelope.CodeOf(err) != code {
		by.t.Fatalf("%s: want %s, got %v", c.ID, code, err)
	}
}

func id(text string) brain.IDInput { return brain.IDInput{ID: text} }

func task(key string, dependsOn ...string) macp.Task {
	return macp.Task{ID: key, Title: key, DependsOn: dependsOn}
}

func gated(key string, gates ...string) macp.Task {
	t := macp.Task{ID: key, Title: key, Command: "make"}
	for _, gate := range gates {
		t.QualityGates = append(t.QualityGates, macp.Gate{Command: gate})
	}
	return t
}

func importing(tasks ...macp.Task) coord.ImportInput {
	return coord.ImportInput{Mission: coord.MissionFile{Title: "Mission", RetryDelaySeconds: 1, Tasks: tasks}}
}

func (c caller) mission(tasks ...macp.Task) string {
	c.t.Helper()
	return must(c, coord.MissionImport, importing(tasks...)).ID
}

func leaseOf(claim coord.Claim) coord.LeaseInput {
	return coord.LeaseInput{IDInput: id(claim.ID), Lease: claim.Lease}
}

func (c caller) claim() coord.LeaseInput {
	c.t.Helper()
	return leaseOf(must(c, coord.TaskClaim, coord.ClaimInput{}))
}

func failing(lease coord.LeaseInput) coord.FailInput {
	return coord.FailInput{Outcome: coord.Outcome{LeaseInput: lease}, Reason: "no luck"}
}

func setting(task, status string) brain.TaskUpdateInput {
	return brain.TaskUpdateInput{IDInput: id(task), Status: status}
}

func (c caller) ready() (titles []string) {
	c.t.Helper()
	for _, t := range must(c, coord.TaskReady, coord.ReadyInput{Page: capability.Everything}).Items {
		titles = append(titles, t.Title)
	}
	return titles
}

func (c caller) story(task string) (kinds []macp.EventType) {
	c.t.Helper()
	for _, e := range must(c, coord.EventList, coord.EventsInput{Task: task, Page: capability.Everything}).Items {
		kinds = append(kinds, e.Type)
	}
	return kinds
}

// post stands for comms. It keeps the keys of the messages that it accepts.
type post struct {
	mu   sync.Mutex
	down bool
	keys []string
	to   string
}

func (p *post) Invoke(_ context.Context, req envelope.Request, _ envelope.Input) envelope.Raw {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down {
		return envelope.Refuse(req, envelope.Unavailable.New("comms.down", "down"))
	}
	if p.to, _ = req.Target["address"].(string); !slices.Contains(p.keys, req.IdempotencyKey) {
		p.keys = append(p.keys, req.IdempotencyKey)
	}
	return envelope.Raw{Status: envelope.Succeeded}
}

// hurry brings a task's DueAt forward to the past, and does the upkeep.
func (w *world) hurry(task string, p *post) error {
	w.NoErr(w.store.Write(w.t.Context(), func(book brain.Book) error {
		t, err := book.Tasks().Get(task)
		if err != nil || t.DueAt.IsZero() {
			return err
		}
		t.DueAt = t.CreatedAt
		return book.Tasks().Put(t)
	}))
	return coord.Upkeep{Store: w.store, Post: p}.Run(w.t.Context())
}
