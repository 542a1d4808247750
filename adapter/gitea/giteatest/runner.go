package giteatest

import (
	"context"
	"net/http"
	"time"
)

// Workflow is the file that EnableActions commits, and Check the context that its job reports.
const (
	Workflow = "ci.yml"
	Check    = "ci / test (push)"
)

const workflow = `name: ci
on: [push, workflow_dispatch]
jobs:
  test:
    runs-on: host
    steps:
      - run: make test
`

// EnableActions commits a workflow to main, and registers a stand-in runner that speaks
// Gitea's runner protocol but executes nothing. It returns the commit, whose run is queued.
func (r *Repo) EnableActions() (sha string) {
	r.t.Helper()
	var registration struct {
		Token string `json:"token"`
	}
	r.Call(Admin, http.MethodPost, "~/actions/runners/registration-token", nil, &registration)
	var out struct {
		Runner struct {
			UUID  string `json:"uuid"`
			Token string `json:"token"`
		} `json:"runner"`
	}
	r.runner = http.Header{}
	r.rpc("Register", struct {
		Name   string   `json:"name"`
		Token  string   `json:"token"`
		Labels []string `json:"labels"`
	}{"stand-in", registration.Token, []string{"host"}}, &out)
	r.runner = http.Header{"X-Runner-Uuid": {out.Runner.UUID}, "X-Runner-Token": {out.Runner.Token}}
	sha = r.Commit("main", ".gitea/workflows/"+Workflow, workflow)
	r.AwaitCheck(sha)
	return sha
}

func (r *Repo) rpc(method string, in, out any) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := exchange(ctx, http.MethodPost, r.Server.URL+"/api/actions/runner.v1.RunnerService/"+method, r.runner.Clone(), in, out); err != nil {
		r.t.Fatalf("the stand-in runner: %v", err)
	}
}

// AwaitCheck waits until a commit has a check, which says that its run is queued.
func (r *Repo) AwaitCheck(sha string) {
	r.eventually("queue a run", func() bool {
		var out struct {
			Statuses []struct{} `json:"statuses"`
		}
		r.Call(Alice, http.MethodGet, "~/commits/"+sha+"/status", nil, &out)
		return len(out.Statuses) > 0
	})
}

type logRow struct {
	Time    time.Time `json:"time"`
	Content string    `json:"content"`
}

type taskState struct {
	ID        string    `json:"id"`
	Result    string    `json:"result"`
	StoppedAt time.Time `json:"stoppedAt"`
}

// Finish has the runner take the next job of a commit, print the log's lines, and pass
// or fail it. Other commits' jobs that are ahead of it in the queue pass.
func (r *Repo) Finish(sha string, passed bool, log ...string) {
	r.t.Helper()
	r.eventually("give the runner its job", func() bool {
		var out struct {
			Task *struct {
				ID      string `json:"id"`
				Context struct {
					SHA string `json:"sha"`
				} `json:"context"`
			} `json:"task"`
		}
		if r.rpc("FetchTask", struct{}{}, &out); out.Task == nil {
			return false
		}
		wanted := out.Task.Context.SHA == sha
		r.complete(out.Task.ID, passed || !wanted, log)
		return wanted
	})
}

func (r *Repo) complete(task string, passed bool, log []string) {
	rows := []logRow{{time.Now(), "Set up job"}}
	for _, line := range log {
		rows = append(rows, logRow{time.Now(), line})
	}
	r.rpc("UpdateLog", struct {
		Task   string   `json:"taskId"`
		Rows   []logRow `json:"rows"`
		NoMore bool     `json:"noMore"`
	}{task, rows, true}, nil)
	state := taskState{task, "RESULT_FAILURE", time.Now()}
	if passed {
		state.Result = "RESULT_SUCCESS"
	}
	r.rpc("UpdateTask", map[string]taskState{"state": state}, nil)
}
