//go:build e2e

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// commenter comments on one issue of a real Gitea, through the fault proxy.
type commenter struct {
	shell
	*is.I
}

func newCommenter(t *testing.T) commenter {
	t.Parallel()
	s := newShell(t)
	s.Forge.AddIssue(gittest.Issue{Title: "Thread"})
	return commenter{s, is.New(t)}
}

func (c commenter) begin(text string, flags ...string) *process {
	return c.piping(text).start(append([]string{"git", "issue", "comment", "1", "--repo", c.Repo.FullName, "--input", "-", "--format", "json"}, flags...)...)
}

func (c commenter) post(text string, flags ...string) envelope.Raw {
	c.t.Helper()
	res := c.begin(text, flags...).result()
	if res.Status != envelope.Unavailable {
		c.True(!slices.ContainsFunc(res.Diagnostics, func(d envelope.Diagnostic) bool { return d.Retryable }))
	}
	return res
}

func (c commenter) copies(text string) int {
	return len(slices.DeleteFunc(c.Forge.Comments(1), func(body string) bool { return body != text }))
}

func TestACommentUnderEachFault(t *testing.T) {
	t.Parallel()
	otherText := fault.Answer("other text", http.StatusCreated, `{"id": 1, "body": "other", "html_url": "x", "created_at": "2027-01-01T00:00:00Z"}`)
	for _, f := range append(fault.All(), otherText) {
		t.Run(f.Name, func(t *testing.T) {
			c, flags := newCommenter(t), []string{}
			if f.Name == fault.Hang.Name {
				flags = []string{"--timeout", "5s"}
			}

			c.Forge.FailNextWrite(f.After())
			expect(t, c.post("landed", flags...), envelope.Succeeded, "operation.read_back")
			c.True(c.copies("landed") == 1 && c.Forge.Writes() == 1)

			c.Forge.FailNextWrite(f)
			lost, want := c.post("lost", flags...), envelope.Uncertain
			if f.Name == fault.TooManyRequests.Name {
				want = envelope.Failed
			}
			expect(t, lost, want)
			expect(t, c.post("lost", "--idempotency-key", lost.IdempotencyKey), want)
			c.True(c.copies("lost") == 0 && c.Forge.Writes() == 2)

			c.Forge.LoseNextWrite(f.After())
			unseen := c.post("unseen", flags...)
			c.Forge.Heal()
			expect(t, unseen, envelope.Uncertain)
			expect(t, c.call("operation", "reconcile", unseen.IdempotencyKey), envelope.Succeeded)
			c.True(c.copies("unseen") == 1 && c.Forge.Writes() == 3)
		})
	}
}

func TestKeysAndRequests(t *testing.T) {
	c := newCommenter(t)
	first := dataOf[git.Posted](t, c.post("text", "--idempotency-key", "k", "--correlation-id", "one"))
	c.Equal(first.BodyDigest, envelope.Digest("text"))
	c.Equal(dataOf[git.Posted](t, c.post("text", "--idempotency-key", "k", "--correlation-id", "two")), first)
	expect(t, c.post("other", "--idempotency-key", "k"), envelope.Invalid, "operation.key_reused")

	c.Forge.FailNextWrite(fault.Answer("403", http.StatusForbidden, ""))
	expect(t, c.post("refused"), envelope.Failed, "provider.forbidden")

	c.Forge.FailNextWrite(fault.Drop)
	lost := c.post("text") // the earlier comment has the same text, and is not taken for it
	expect(t, lost, envelope.Uncertain)
	again := c.post("text")
	expect(t, again, envelope.Uncertain, "operation.resumed")
	c.Equal(again.IdempotencyKey, lost.IdempotencyKey)
	expect(t, c.post("text", "--idempotency-key", "deliberate"), envelope.Succeeded)
	expect(t, c.call("operation", "reconcile", lost.IdempotencyKey), envelope.Uncertain) // nor is the later one
	expect(t, c.call("operation", "abandon", lost.IdempotencyKey), envelope.Succeeded)
	expect(t, c.post("text"), envelope.Succeeded)
	c.Equal(c.copies("text"), 3)
}

func TestAWriteThatWasNeverSentLeavesItsKeyFree(t *testing.T) {
	c := newCommenter(t)
	c.Forge.Close()
	res := c.post("first try", "--idempotency-key", "k")
	c.True(res.Status == envelope.Unavailable && res.Diagnostics[0].Retryable)
	c.WriteFile(c.Host.ConfigPath(), `{"instances": {"gitea": {"home": {"url": "`+c.Forge.Server.URL+`"}}}}`)
	expect(t, c.post("second try", "--idempotency-key", "k"), envelope.Succeeded)
}

func TestASignalInTheMiddleOfAWrite(t *testing.T) {
	c := newCommenter(t)
	strike := func(f fault.Fault, signal syscall.Signal, text string) *process {
		c.Forge.FailNextWrite(f)
		p := c.begin(text)
		<-c.Forge.Struck
		c.NoErr(p.Process.Signal(signal))
		return p
	}
	expect(t, strike(fault.Hang, syscall.SIGINT, "interrupted early").result(), envelope.Uncertain)
	late := strike(fault.Hang.After(), syscall.SIGINT, "interrupted late").result()
	c.True(late.Status == envelope.Succeeded || late.Status == envelope.Uncertain) // its read-back is a hurried one

	expect(t, c.post("interrupted late"), envelope.Succeeded, "operation.resumed")

	_ = strike(fault.Hang.After(), syscall.SIGKILL, "killed").Wait()
	last := dataOf[capability.List[operation.Operation]](t, c.call("operation", "list")).Items[0]
	c.Equal(last.State, operation.Uncertain)
	expect(t, c.call("operation", "reconcile", last.Key), envelope.Succeeded)

	_ = strike(fault.Hang.After(), syscall.SIGKILL, "killed and run again").Wait()
	expect(t, c.post("killed and run again"), envelope.Succeeded, "operation.resumed")
	c.Equal(c.Forge.Comments(1), []string{"interrupted late", "killed", "killed and run again"})
}

func TestTwentyProcessesWithOneKey(t *testing.T) {
	c := newCommenter(t)
	c.Forge.FailNextWrite(fault.BadGateway.After())
	var processes []*process
	for range 20 {
		processes = append(processes, c.begin("once", "--idempotency-key", "k"))
	}
	ids := map[int64]bool{}
	for _, p := range processes {
		ids[dataOf[git.Posted](t, p.result()).ID] = true
	}
	c.True(len(ids) == 1 && c.copies("once") == 1 && c.Forge.Writes() == 1)
}

func TestWhatIsRefusedBeforeAnyRequest(t *testing.T) {
	c := newCommenter(t)
	for _, text := range []string{"", " \r\n", "\ufeff", "caf\xe9", strings.Repeat("x", capability.MaxText+1)} {
		expect(t, c.post(text), envelope.Invalid)
	}
	for _, lane := range []string{"reader", "no-such-lane"} {
		expect(t, commenter{c.with("MOSAIC_LANE=" + lane), c.I}.post("text"), envelope.Denied, "policy.denied")
	}
	expect(t, commenter{c.with("MOSAIC_INSTANCES_GITEA_HOME_URL_OVERRIDE=" + c.Forge.Server.URL), c.I}.post("text"), envelope.Unavailable, "credential.bound")
	c.WriteFile(c.Host.UserTopologyPath(), `{"schemaVersion": 1, "mode": "broker", "broker": {"socket": "~/absent.sock"}}`)
	res := c.post("text")
	expect(t, res, envelope.Unavailable, "broker.unreachable")
	c.True(res.ExecutionMode == envelope.Mosaicd && !res.Audit.Recorded)
	c.True(c.Forge.Calls() == 0 && c.copies("text") == 0)
}
