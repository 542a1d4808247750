//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/memory"
)

// chore is one kind of write, with the way to see what is stored of it.
type chore struct {
	name string
	// call returns the nth write, which stores text.
	call func(n int, text string) (envelope.Request, envelope.Input, error)
	// stored returns the texts that are there, as the writer sees them.
	stored func(writer capability.Invoker) []string
	// keptOnFailure says that a failed call has stored its text all the same.
	keptOnFailure bool
}

// textsOf returns one text of each item of a whole list.
func textsOf[In, Item any](t *testing.T, client capability.Invoker, list capability.Capability[In, capability.List[Item]], in In, text func(Item) string) (texts []string) {
	res, err := list.Call(t.Context(), client, in)
	if err != nil || res.Data.Truncated {
		t.Fatalf("%s: not whole: %v", list.ID, err)
	}
	for _, item := range res.Data.Items {
		texts = append(texts, text(item))
	}
	return texts
}

// soakIssues is how many issues share the comments.
const soakIssues = 40

func (s *soak) chores() []chore {
	t, all := s.t, capability.Everything
	return []chore{{
		name: "comment",
		call: func(n int, text string) (envelope.Request, envelope.Input, error) {
			return git.IssueComment.Request(git.CommentInput{Repo: s.dev.Repo, Number: 1 + n%soakIssues, Body: capability.Private(text)})
		},
		stored: func(capability.Invoker) (texts []string) {
			for n := range soakIssues {
				texts = append(texts, s.dev.Forge.Comments(1+n)...)
			}
			return texts
		},
	}, {
		name: "message",
		call: func(_ int, text string) (envelope.Request, envelope.Input, error) {
			return comms.MessageSend.Request(comms.SendInput{Address: "dev", Body: capability.Private(text)})
		},
		stored: func(capability.Invoker) []string {
			return textsOf(t, s.seat, comms.MessageList, comms.ListInput{Page: all}, func(m comms.Summary) string { return m.Preview })
		},
	}, {
		name: "task",
		call: func(_ int, text string) (envelope.Request, envelope.Input, error) {
			return brain.TaskCreate.Request(brain.TaskInput{Texts: brain.Texts{Title: text}})
		},
		stored: func(writer capability.Invoker) []string {
			return textsOf(t, writer, brain.TaskList, brain.ListInput{Page: all}, func(task brain.Summary) string { return task.Title })
		},
	}, {
		name: "insight",
		call: func(_ int, text string) (envelope.Request, envelope.Input, error) {
			return memory.InsightCreate.Request(memory.CreateInput{Content: capability.Private(text)})
		},
		stored: func(writer capability.Invoker) []string {
			return textsOf(t, writer, memory.InsightList, all, func(i memory.Insight) string { return i.Content })
		},
	}, {
		name: "chat", keptOnFailure: true,
		call: func(_ int, text string) (envelope.Request, envelope.Input, error) {
			return chat.Send.Request(chat.SendInput{Content: capability.Private(text)})
		},
		stored: func(writer capability.Invoker) []string {
			return textsOf(t, writer, chat.List, all, func(c chat.Conversation) string { return c.Title })
		},
	}}
}

// labourer does its chores in turn through one door, with a read of the forge after each.
type labourer struct {
	door   string
	client capability.Invoker
	chores []chore
	repo   git.Repo
	pause  time.Duration

	// verdicts holds the last word on each text, for each chore.
	verdicts map[string]map[string]envelope.Status
	receipts []string

	calls, acknowledged, interrupted, refusedForSpace atomic.Int64
}

func (l *labourer) work(t *testing.T, done *atomic.Bool) {
	l.verdicts = map[string]map[string]envelope.Status{}
	for _, c := range l.chores {
		l.verdicts[c.name] = map[string]envelope.Status{}
	}
	for n := 0; !done.Load() && t.Context().Err() == nil; n++ {
		c, text := l.chores[n%len(l.chores)], fmt.Sprintf("%s-%d", l.door, n)
		req, input, _ := c.call(n/len(l.chores), text) // a bad request shows as invalid
		req.IdempotencyKey = text
		verdict := l.insist(t, req, input)
		// An agent repeats what is uncertain, and now and then what is not.
		if verdict == envelope.Uncertain || n%7 == 0 {
			before := l.interrupted.Load()
			switch again := l.insist(t, req, input); {
			case verdict != envelope.Succeeded:
				verdict = again
			case again == envelope.Uncertain && l.interrupted.Load() > before: // it died on a full disk, and with it the outcome
			case again != verdict:
				t.Errorf("%s %s had succeeded, and is now %s", c.name, text, again)
			}
		}
		if l.verdicts[c.name][text] = verdict; verdict == envelope.Succeeded {
			l.acknowledged.Add(1)
		}
		req, input, _ = git.IssueView.Request(git.ViewInput{Repo: l.repo, Number: 1 + n%soakIssues})
		l.call(t.Context(), req, input)
	}
}

// insist repeats a call until a daemon that can record it has answered.
func (l *labourer) insist(t *testing.T, req envelope.Request, input envelope.Input) envelope.Status {
	for t.Context().Err() == nil {
		switch res := l.call(t.Context(), req, input); {
		case res.Status == envelope.Invalid, res.Status == envelope.Denied:
			t.Errorf("%s by %s: %s: %v", req.CapabilityID, l.door, res.Status, res.Diagnostics)
			return res.Status
		case res.Status != envelope.Unavailable && res.Audit.Recorded:
			return res.Status
		}
	}
	return envelope.Uncertain
}

func (l *labourer) call(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
	time.Sleep(l.pause)
	res := l.client.Invoke(ctx, req, input)
	switch l.calls.Add(1); {
	case res.Audit.Recorded:
		l.receipts = append(l.receipts, res.Audit.EventID)
	case res.Has("broker.no_reply"), res.Has("broker.unreachable"):
		l.interrupted.Add(1)
	case res.Has("audit.unwritable"):
		l.refusedForSpace.Add(1)
	}
	return res
}

// account holds every verdict against what is stored, and returns how many were uncertain.
func (l *labourer) account(t *testing.T) (uncertain int) {
	for _, c := range l.chores {
		copies := map[string]int{}
		for _, text := range c.stored(l.client) {
			copies[text]++
		}
		acknowledged := 0
		for text, verdict := range l.verdicts[c.name] {
			possible := []int{0}
			switch {
			case verdict == envelope.Succeeded:
				possible, acknowledged = []int{1}, acknowledged+1
			case verdict == envelope.Uncertain:
				possible, uncertain = []int{0, 1}, uncertain+1
			case c.keptOnFailure:
				possible = []int{0, 1}
			}
			if !slices.Contains(possible, copies[text]) {
				t.Errorf("%s %s was %s, and is stored %d times", c.name, text, verdict, copies[text])
			}
		}
		if acknowledged == 0 {
			t.Errorf("no %s by %s succeeded", c.name, l.door)
		}
	}
	return uncertain
}
