package simulator

import (
	"net/http"
	"strings"
	"time"
)

// runnerRequest holds the fields of every call that a runner makes.
type runnerRequest struct {
	Token  string `json:"token"`
	TaskID int64  `json:"taskId,string"`
	Rows   []struct {
		Time    time.Time `json:"time"`
		Content string    `json:"content"`
	} `json:"rows"`
	State struct {
		ID     int64  `json:"id,string"`
		Result string `json:"result"`
	} `json:"state"`
}

// runnerRoutes serves the runner protocol. A runner's every token is its repository's name.
func (f *Forge) runnerRoutes() {
	f.route("POST ~/actions/runners/registration-token", otherScope, func(c *call) {
		c.reply(http.StatusOK, map[string]string{"token": strings.ToLower(c.repo.fullName())})
	})
	f.mux.HandleFunc("POST /api/actions/runner.v1.RunnerService/{method}", func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		c := &call{Forge: f, w: w, r: r, repo: f.repos[r.Header.Get("X-Runner-Token")]}
		switch in := (runnerRequest{}); {
		case !c.decode(&in):
		case r.PathValue("method") == "Register":
			c.reply(http.StatusOK, map[string]map[string]string{"runner": {"token": in.Token}})
		case c.repo == nil:
			c.fail(http.StatusUnauthorized, "unregistered runner")
		case r.PathValue("method") == "FetchTask":
			c.fetchTask()
		default:
			on(func(c *call) *job {
				return find(c.repo.tasks, func(j *job) bool { return j.ID == in.TaskID+in.State.ID })
			}, func(c *call, j *job) { c.updateTask(j, in) })(c)
		}
	})
}

type assignment struct {
	ID      int64             `json:"id,string"`
	Context map[string]string `json:"context"`
}

func (c *call) fetchTask() {
	reply := map[string]assignment{}
	if r := find(c.repo.runs, func(r *run) bool { return r.Status == "queued" }); r != nil {
		r.Status, r.StartedAt = "in_progress", now()
		c.repo.tasks = append(c.repo.tasks, r.job)
		reply["task"] = assignment{r.job.ID, map[string]string{"sha": r.SHA}}
	}
	c.reply(http.StatusOK, reply)
}

func (c *call) updateTask(j *job, in runnerRequest) {
	for _, row := range in.Rows {
		j.log += row.Time.UTC().Format("2006-01-02T15:04:05.0000000Z") + " " + row.Content + "\n"
	}
	if result, ok := strings.CutPrefix(in.State.Result, "RESULT_"); ok {
		c.conclude(j, strings.ToLower(result))
	}
	c.reply(http.StatusOK, struct{}{})
}
