package woodpeckertest

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
)

// list sends no total, and no workflows.
func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	const maxPage = 50
	query := r.URL.Query()
	page, _ := strconv.Atoi(query.Get("page"))
	size, _ := strconv.Atoi(query.Get("perPage"))
	if size < 1 || size > maxPage {
		size = maxPage
	}
	var rows []pipeline
	for _, p := range slices.Backward(s.pipelines) {
		if row := *p; cmp.Or(query.Get("branch"), p.Branch) == p.Branch && cmp.Or(query.Get("status"), p.Status) == p.Status {
			row.Workflows = nil
			rows = append(rows, row)
		}
	}
	from := min(max(page-1, 0)*size, len(rows))
	reply(w, rows[from:min(from+size, len(rows))])
}

func (s *Server) create(w http.ResponseWriter, r *http.Request) {
	var in struct {
		Branch string `json:"branch"`
	}
	switch {
	case json.UnmarshalRead(r.Body, &in) != nil:
		w.WriteHeader(http.StatusBadRequest)
	case s.settings.NoManualRuns:
		w.Header().Set("Pipeline-Filtered", "true")
		w.WriteHeader(http.StatusNoContent)
	default:
		reply(w, s.add(Seed{Event: "manual", Branch: in.Branch}))
	}
}

// restart keeps the old pipeline's event, so that a deployment deploys again.
func (s *Server) restart(w http.ResponseWriter, r *http.Request, old *pipeline) {
	switch event := r.URL.Query().Get("event"); {
	case event != "" && event != "deployment":
		w.WriteHeader(http.StatusBadRequest)
	case event != "" && s.settings.NoDeployments:
		w.WriteHeader(http.StatusForbidden)
	case old.Status == "blocked":
		http.Error(w, "a blocked pipeline is not restarted", http.StatusBadRequest)
	default:
		p := s.add(Seed{Event: cmp.Or(event, old.Event), Branch: old.Branch, Commit: old.Commit})
		p.Parent, p.Ref, p.DeployTo = old.Number, old.Ref, cmp.Or(r.URL.Query().Get("deploy_to"), old.DeployTo)
		reply(w, p)
	}
}

func cancel(w http.ResponseWriter, _ *http.Request, p *pipeline) {
	switch p.Status {
	case "running":
		p.Status = "killed"
	case "pending", "blocked":
		p.Status = "canceled"
	default:
		http.Error(w, "the pipeline has ended", http.StatusBadRequest)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

// logs finds a step by its id, which is not its position.
func logs(w http.ResponseWriter, r *http.Request, p *pipeline) {
	for _, s := range p.Workflows[0].Steps {
		if strconv.Itoa(s.ID) == r.PathValue("step") {
			reply(w, s.log)
			return
		}
	}
	w.WriteHeader(http.StatusNotFound)
}
