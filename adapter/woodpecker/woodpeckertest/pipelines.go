package woodpeckertest

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

type pipeline struct {
	Number    int               `json:"number"`
	Parent    int               `json:"parent"`
	Status    string            `json:"status"`
	Event     string            `json:"event"`
	Branch    string            `json:"branch"`
	Ref       string            `json:"ref"`
	Commit    string            `json:"commit"`
	Message   string            `json:"message"`
	DeployTo  string            `json:"deploy_to"`
	Started   int64             `json:"started"`
	Finished  int64             `json:"finished"`
	Variables map[string]string `json:"variables"`
	Workflows []workflow        `json:"workflows,omitempty"`
}

type workflow struct {
	Name  string  `json:"name"`
	Steps []*step `json:"children"`
}

type step struct {
	ID       int    `json:"id"`
	PID      int    `json:"pid"`
	Name     string `json:"name"`
	State    string `json:"state"`
	Started  int64  `json:"started,omitzero"`
	Finished int64  `json:"finished,omitzero"`

	log []logEntry
}

type logEntry struct {
	Data []byte `json:"data"`
	Type int    `json:"type"`
}

// exitCode is the type of an entry that is no output.
const exitCode = 2

// Variable is the value of a variable that every pipeline has, and that nothing should show.
const Variable = "a-pipeline's-private-variable"

// Seed is a pipeline to add. By default it is a pending push to main. It has the
// workflow ci, with the steps clone and test.
type Seed struct {
	// Status and Event are Woodpecker's own words. For a pull request, Branch is its base.
	Status, Event, Branch, Commit string
}

func (s *Server) add(seed Seed) *pipeline {
	n := len(s.pipelines) + 1
	p := &pipeline{
		Number: n, Status: cmp.Or(seed.Status, "pending"), Event: cmp.Or(seed.Event, "push"), Branch: cmp.Or(seed.Branch, "main"),
		Commit: cmp.Or(seed.Commit, fmt.Sprintf("%040x", n)), Message: "A change\n\nAnd why.", Variables: map[string]string{"KEY": Variable},
		Workflows: []workflow{{"ci", []*step{{ID: 100 * n, PID: 2, Name: "clone", State: "pending"}, {ID: 100*n + 1, PID: 3, Name: "test", State: "pending"}}}},
	}
	if p.Ref = "refs/heads/" + p.Branch; p.Event == "pull_request" {
		p.Ref = "refs/pull/1/head"
	}
	s.pipelines = append(s.pipelines, p)
	return p
}

// Add adds a pipeline, and returns its number.
func (s *Server) Add(seed Seed) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.add(seed).Number
}

// Count returns how many pipelines there are.
func (s *Server) Count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.pipelines)
}

// Push adds a pending pipeline for a new commit on a branch.
func (s *Server) Push(branch string) (commit string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.add(Seed{Branch: branch}).Commit
}

// Finish ends a commit's oldest pending pipeline. Its step test prints the log, and passes or fails.
func (s *Server) Finish(commit string, passed bool, log ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.pipelines[slices.IndexFunc(s.pipelines, func(p *pipeline) bool { return p.Commit == commit && p.Status == "pending" })]
	if p.Status, p.Started, p.Finished = "failure", time.Now().Unix(), time.Now().Unix(); passed {
		p.Status = "success"
	}
	p.Workflows[0].Steps[0].end("success", "+ git fetch")
	p.Workflows[0].Steps[1].end(p.Status, log...)
}

func (s *step) end(state string, log ...string) {
	s.State, s.Started, s.Finished = state, time.Now().Unix(), time.Now().Unix()
	for _, line := range log {
		s.log = append(s.log, logEntry{Data: []byte(line)})
	}
	s.log = append(s.log, logEntry{[]byte("1"), exitCode})
}
