package daemon_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func TestTheDaemonEndsALeaseAndSendsAnEscalationByItself(t *testing.T) {
	t.Parallel()
	is, h, ctx := is.New(t), mosaictest.New(t, mosaictest.Brokered()), t.Context()
	orchestrator := h.As(policy.Orchestrator)
	task, err := brain.TaskCreate.Call(ctx, orchestrator, brain.TaskInput{Texts: brain.Texts{Title: "Notes"}, Work: brain.Work{MaxAttempts: new(1)}})
	is.NoErr(err)
	_, err = coord.TaskClaim.Call(ctx, h, coord.ClaimInput{Term: 100 * time.Millisecond})
	is.NoErr(err)
	_, err = coord.TaskReady.Call(ctx, h, coord.ReadyInput{Patience: time.Minute})
	is.NoErr(err)
	claim, err := coord.TaskClaim.Call(ctx, h, coord.ClaimInput{})
	is.NoErr(err)
	lease := coord.LeaseInput{IDInput: brain.IDInput{ID: task.Data.ID}, Lease: claim.Data.Lease}
	_, err = coord.TaskFail.Call(ctx, h, coord.FailInput{Outcome: coord.Outcome{LeaseInput: lease}, Reason: "no luck"})
	is.NoErr(err)
	message, err := comms.MessageWait.Call(ctx, orchestrator, comms.WaitInput{Timeout: time.Minute})
	is.NoErr(err)
	is.Equal(message.Data.Subject, "Escalated: "+task.Data.ID)
}

func TestAUserKeepsItsOwnPlansOverREST(t *testing.T) {
	s := newSite(t)
	ada, bob := s.TokenOf("ada", policy.UserRole), s.TokenOf("bob", policy.UserRole)
	for _, path := range []string{"/api/brain/projects", "/api/brain/tasks", "/api/coord/missions"} {
		id := dataIn[brain.Deleted](s, s.as(ada, "POST "+path, `{"title": "Plan", "description": "Private words"}`)).ID
		one := func(method string) string { return fmt.Sprint(method, " ", path, "/", id) }
		s.expect(s.as(ada, one("PATCH"), `{"title": "Renamed"}`), 200, "Renamed")
		s.expect(s.as(ada, one("GET"), ""), 200, "Private words")
		s.expect(s.as(ada, "GET "+path, ""), 200, "Renamed")
		s.expect(s.as(bob, "GET "+path, ""), 200, `"items":[]`)
		s.expect(s.as(bob, one("GET"), ""), 404, "not_found")
		s.expect(s.as(bob, one("DELETE"), ""), 404, "not_found")
		s.expect(s.as(ada, one("DELETE"), ""), 200, `"deleted":true`)
	}
	s.expect(s.as(ada, "POST /api/brain/tasks", `{"title": "Run", "command": "id"}`), 403, "policy.denied")
}
