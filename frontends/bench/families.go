package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/policy"
)

// family is a job of one family of capabilities, as a line for errand.
type family struct {
	job, line string
	// seed is a line that makes one more of what the job works among.
	seed string
	// whole says that the job handles everything there is, and so may take ten times as long, and a tenth for noise.
	whole bool
}

const (
	newTask    = "brain task create --title Task-{i} < {words}"
	newInsight = "memory insight create < {words}"
	newMessage = "comms message send dev < {words}"
	newEntries = `log entry add --session s{i} < [{"level": "info", "content": "{words}"}]`
)

var families = []family{
	{job: "list every issue", line: "git issue list --all {repo}", whole: true},
	{job: "comment", line: "git issue comment 1 {repo} < {words}"},
	{job: "view a commit's checks", line: "ci status view --ref main {repo}", whole: true},
	{job: "send a message", line: newMessage, seed: newMessage},
	{job: "view an inbox", line: "comms inbox view dev"},
	{job: "create a task", line: newTask, seed: newTask},
	{job: "list tasks", line: "brain task list"},
	{job: "list missions", line: "coord mission list", seed: "coord mission create --title Mission-{i}"},
	{job: "store an insight", line: newInsight, seed: newInsight},
	{job: "search insights", line: "memory insight search < flaky lease"},
	{job: "add a log entry", line: newEntries, seed: newEntries},
	{job: "search logs", line: "log entry search flaky"},
	{job: "list conversations", line: "conversation list", seed: "conversation send < {words}"},
	{job: "list the agent's skills", line: "agent skill list", seed: "agent skill install skill-{i} --description D < {words}"},
	{job: "list seats", line: "identity seat list", seed: "identity seat create seat-{i} --lane reader"},
	{job: "list secrets", line: "secret provider list", seed: "secret provider set gitea-s{i} --url https://example.test < secret-number-{i}"},
	{job: "explain a decision", line: "policy explain git.issue.view --seat dev {repo}"},
	{job: "list approvals", line: "approval request list"},
	{job: "list operations", line: "operation list"},
	{job: "list audit events", line: "audit event list"},
	{job: "verify the trail", line: "audit trail verify", whole: true},
	{job: "list MACP events", line: "event list --all --events events.ndjson", whole: true},
	{job: "validate requirements", line: "prd validate PRD.md", whole: true},
	{job: "list a harness's skills", line: "skill list", whole: true},
}

// site is a daemon with a repository and a home, all filled to one size.
type site struct {
	gateway
	shell  shell
	repo   *strings.Replacer
	random *rand.Rand
	serial int
}

// familySuite times each family through each door, among 40 of everything and among 400.
func familySuite(b *bench) {
	const rounds = 15
	sites := []*site{b.filledSite(40), b.filledSite(400)}
	doors := [][]door{sites[0].doors(), sites[1].doors()}
	fmt.Printf("| Job | %s | Worst growth | Target |\n|---|%s--:|---|\n", strings.Join(doorNames, " | "), strings.Repeat("--:|", len(doorNames)))
	for i, s := range sites {
		s.seed(doors[i], []int{40, 400}[i])
	}
	for _, f := range families {
		row, worst := "| "+f.job, 0.0
		for d := range doorNames {
			small, large := sites[0].runs(doors[0][d], f.line, rounds+1), sites[1].runs(doors[1][d], f.line, rounds+1)
			if row += " | "; small != nil {
				t := medians(rounds, small, large)
				row += fmt.Sprintf("%.1f, %.1f", ms(t[0]).value, ms(t[1]).value)
				worst = max(worst, float64(t[1])/float64(t[0]))
			}
		}
		fmt.Printf("%s | %.2f | %s |\n", row, worst, atMost(map[bool]float64{true: 11, false: 2}[f.whole]).judge(worst))
	}
}

// runs prepares n calls, and returns a function that makes the next, or nil if the door does not take them.
func (s *site) runs(through door, line string, n int) func() {
	var calls []func()
	for range n {
		calls = append(calls, through(s.errand(s.repo.Replace(line))))
	}
	if calls[0] == nil {
		return nil
	}
	return func() { calls[0](); calls = calls[1:] }
}

// seed fills the store for the operator and for the admin, since each sees some records alone.
func (s *site) seed(doors []door, size int) {
	for _, f := range families {
		for i := 0; i < size && f.seed != ""; i++ {
			for _, name := range []string{"Library", "HTTP"} {
				doors[slices.Index(doorNames, name)](s.errand(f.seed))()
			}
		}
	}
	capability.Pause(s.ctx, 2*time.Second) // the trail's index catches up
}

func (b *bench) filledSite(size int) *site {
	server := b.realGitea()
	repo := server.NewRepo(b)
	s := &site{gateway: b.gatewayTo(server.URL, policy.AdminRole), random: rand.New(rand.NewPCG(3, uint64(size)))}
	s.shell, s.repo = shell{bench: b, home: s.Operator.Home, env: s.Operator.Environ}, strings.NewReplacer("{repo}", "--instance home --repo "+repo.FullName())
	s.useModel(modeltest.Echo)
	doc := policy.Packaged()
	doc.Grants = append(doc.Grants, policy.Rule{Lanes: []string{policy.AdminRole}, Capabilities: []string{"git.*", "ci.*", "comms.*"}})
	b.Must(s.Provision(b.ctx, server.Tokens[giteatest.Alice], doc, "dev"))

	head := repo.Commit("main", "a.txt", "a change\n")
	var events, requirements strings.Builder
	for i := range size {
		repo.AddIssue(gittest.Issue{Title: prose(s.random, 6), Body: prose(s.random, 40)})
		if i%4 == 0 {
			repo.SetStatus(head, fmt.Sprint("check-", i), "success")
		}
		fmt.Fprintf(&events, `{"schema_version":1,"event_id":"e%d","event_type":"task.started","task_id":"t%[1]d","status":"running","timestamp":"2027-01-01T00:00:00Z","source":"bench","metadata":{},"message":%q}`+"\n", i, prose(s.random, 8))
		fmt.Fprintf(&requirements, "### R%d: %s\n- [ ] %s\n- Check: `make test`\n\n", i, prose(s.random, 5), prose(s.random, 9))
		s.write(fmt.Sprintf(".config/mosaic/skills/skill-%d/SKILL.md", i), fmt.Sprintf("---\nname: skill-%d\ndescription: %s\n---\n", i, prose(s.random, 8)))
	}
	s.write("events.ndjson", events.String())
	s.write("PRD.md", "# Bench\n\n## Problem\nIt is slow.\n\n## Goals\n- Speed\n\n## Requirements\n\n"+requirements.String())
	return s
}

func (s *site) write(path, text string) {
	path = filepath.Join(s.shell.home, path)
	s.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.Must(os.WriteFile(path, []byte(text), 0o600))
}
