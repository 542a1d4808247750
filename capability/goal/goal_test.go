package goal_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/goal"
	"github.com/mosaicstack/mosaic/capability/redact"
)

const (
	known  = "0123456789abcdef0123456789abcdef01234567"
	canary = "ghp_0123456789abcdefghijklmnop"
)

// pi plays the extension. Its memory goes through JSON, as the real one's does.
type pi struct {
	*is.I
	memory goal.Memory
	said   string
}

func (p *pi) send(e goal.Event) (reply goal.Reply) {
	var secrets redact.Masker
	secrets.Add(known)
	e.Memory = p.memory
	direct, err := goal.Reduce(e, &secrets)
	p.NoErr(err)
	text, err := json.Marshal(direct, jsontext.AllowInvalidUTF8(true))
	p.NoErr(err)
	p.NoErr(json.Unmarshal(text, &reply))
	p.memory, p.said = reply.Memory, p.said+string(text)
	return reply
}

func (p *pi) command(text string) goal.Reply {
	return p.send(goal.Event{Type: "command", Text: text, Idle: true})
}

func (p *pi) settle() goal.Reply { return p.send(goal.Event{Type: "settled", Idle: true}) }

// turn makes a request that ends in a report, among calls tool calls, and returns the phase.
func (p *pi) turn(status, summary string, calls int) goal.Phase {
	p.send(goal.Event{Type: "context"})
	p.send(goal.Event{Type: "report", Report: goal.Report{Status: status, Summary: summary, Evidence: []string{summary}, NextStep: summary}})
	return p.send(goal.Event{Type: "turn_end", Calls: calls}).Memory.State.Phase
}

func (p *pi) restore(entries ...string) goal.Reply {
	e := goal.Event{Type: "restore"}
	for _, entry := range entries {
		e.Entries, e.Current = append(e.Entries, []byte(entry)), []byte(entry)
	}
	return p.send(e)
}

func started(t *testing.T, text string) *pi {
	p := &pi{I: is.New(t)}
	p.True(p.command("set "+text).Continue != "")
	return p
}

func TestOnlyTwoConsecutiveLoneReportsAchieve(t *testing.T) {
	p := started(t, "Ship")
	for _, setback := range []func(){
		func() { p.turn("continue", "Not yet", 1) },
		func() { p.turn("achieved", "Mixed", 2) },
		func() { p.True(p.send(goal.Event{Type: "compact"}).Defer) },
		func() { p.command("pause"); p.command("resume") },
	} {
		p.Equal(p.turn("achieved", "Done", 1), goal.Verifying)
		setback()
		p.Equal(p.memory.State.Phase, goal.Active)
	}
	p.True(p.send(goal.Event{Type: "report", Report: goal.Report{Status: "achieved", Summary: "Trust me", Evidence: []string{" "}}}).Refusal != "")
	p.turn("achieved", "Done", 1)
	p.Equal(p.turn("achieved", "Done", 1), goal.Achieved)
	p.Equal(p.settle().Continue+p.send(goal.Event{Type: "context"}).Contract, "")
}

func TestOneContinuation(t *testing.T) {
	p := started(t, "Ship")
	p.Equal(p.settle().Continue, "") // the first has not begun
	p.turn("continue", "A", 1)
	busy := p.send(goal.Event{Type: "settled"})
	p.True(busy.Defer && busy.Continue == "")
	p.True(p.settle().Continue != "")
	p.Equal(p.send(goal.Event{Type: "idle", Idle: true}).Continue, "")
}

func TestWhatStopsAGoal(t *testing.T) {
	for name, c := range map[string]struct {
		events func(p *pi)
		want   goal.Phase
	}{
		"the bound": {func(p *pi) { p.turn("continue", "A", 1); p.turn("continue", "B", 1); p.turn("achieved", "C", 1) }, goal.Exhausted},
		"a block":   {func(p *pi) { p.turn("blocked", "A", 1) }, goal.Blocked},
		"a failure": {func(p *pi) { p.send(goal.Event{Type: "turn_end", Failed: true}) }, goal.Paused},
		"Escape":    {func(p *pi) { p.send(goal.Event{Type: "settled", Aborted: true}) }, goal.Paused},
		"no progress": {func(p *pi) { // fingerprints are of the redacted text
			for _, end := range "abc" {
				p.turn("continue", canary+string(end), 1)
			}
		}, goal.Blocked},
	} {
		t.Run(name, func(t *testing.T) {
			p := started(t, "--max-turns 3 Ship")
			c.events(p)
			p.Equal(p.settle().Continue, "")
			p.Equal(p.memory.State.Phase, c.want)
			p.True(p.command("RESUME").Continue != "" && p.memory.State.Turns < 3)
		})
	}
}

func TestBadCommandsChangeNothing(t *testing.T) {
	p := &pi{I: is.New(t)}
	for _, text := range []string{"set", "set \x1b", "set --max-turns 0 A", "set --max-turns=x A", "set " + strings.Repeat("a", 4001), "pause", "resume", "cancel", "ship it"} {
		reply := p.command(text)
		p.True(reply.Warning != "" && reply.Store == nil && reply.Continue == "")
	}
	p.command("set One")
	p.True(p.command("set Two").Warning != "" && p.memory.State.Goal == "One")
}

func TestRestoreFailsClosed(t *testing.T) {
	p := started(t, "Keep token: string")
	good, _ := json.Marshal(p.memory.State)
	p.Equal(p.restore(string(good)).Memory.State.Goal, "Keep token: string")
	p.Equal(p.restore().Running, false) // another branch
	p.True(p.restore(strings.Replace(string(good), `"schemaVersion":1`, `"schemaVersion":2`, 1)).Warning != "")
	for _, legacy := range []string{`{"statement": "` + canary + `"}`, `[{"note": "` + known + `"}]`, `{"password": "hunter2hunter2"}`} {
		p.True(strings.Contains(p.restore(legacy, string(good)).Warning, "credential"))
		p.True(p.command("set New").Store == nil && p.command("resume").Continue == "")
	}
	p.True(!strings.Contains(p.said, canary) && !strings.Contains(p.said, known))
}

// Whatever is stored shows no credential, and is not taken for one later.
func FuzzText(f *testing.F) {
	for _, seed := range []string{"", "token: string", "https://a:b@c", "Cookie: a=b", "password=", "Authorization: Bearer abc", "ghp_\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, text := &pi{I: is.New(t)}, strings.ToValidUTF8(text, "")+" "+canary+" "+known
		if p.command("set Use "+text).Store == nil {
			return
		}
		p.turn("blocked", text, 1)
		p.command("status")
		stored, _ := json.Marshal(p.memory.State)
		p.Equal(p.restore(string(stored)).Warning, "")
		p.True(!strings.Contains(p.said, canary) && !strings.Contains(p.said, known))
	})
}

func TestInvariantsUnderRandomEvents(t *testing.T) {
	random, p := rand.New(rand.NewPCG(1, 2)), &pi{I: is.New(t)}
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	achieved := 0
	for range 20000 {
		before := p.memory
		e := goal.Event{
			Type: pick("command", "context", "report", "report", "turn_end", "turn_end", "settled", "idle", "compact"),
			Text: pick("set --max-turns 6 Ship", "pause", "resume", "resume", "cancel", "status"), Idle: random.IntN(2) == 0,
			Report: goal.Report{Status: pick("achieved", "achieved", "continue", "blocked"), Summary: "S", Evidence: []string{"E"}},
			Calls:  1 + random.IntN(2), Aborted: random.IntN(9) == 0,
		}
		reply := p.send(e)
		state := reply.Memory.State
		p.said = ""
		p.True(state.Turns <= state.MaxTurns && (!reply.Running || state.Turns < state.MaxTurns))
		p.True(reply.Continue == "" || reply.Running && e.Idle && (!before.Queued || e.Type == "command"))
		p.Equal(reply.Contract != "", e.Type == "context" && reply.Running)
		if state.Phase == goal.Achieved && before.State.Phase != goal.Achieved {
			achieved++
			p.True(before.State.Phase == goal.Verifying && before.Pending.Status == "achieved" && e.Calls == 1)
		}
	}
	p.True(achieved > 0)
}
