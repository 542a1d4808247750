package gitea

import (
	"context"
	"net/http"
	"net/url"

	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/suggest"
)

type workflows struct {
	Workflows []struct {
		File string `json:"id"`
	} `json:"workflows"`
	Total *int `json:"total_count"`
}

func (w workflows) wellFormed() bool { return w.Total != nil }

// Workflow implements ci.Starter. Only a file's exact name is accepted, since that is
// what policy has judged.
func (a *Actions) Workflow(ctx context.Context, repo, name string) (string, error) {
	found, err := get[workflows](ctx, a.client, inRepo(repo, "/actions/workflows"))
	var files []string
	for _, w := range found.Workflows {
		if files = append(files, w.File); w.File == name || name == "" && len(found.Workflows) == 1 {
			return w.File, nil
		}
	}
	switch {
	case err != nil:
		return "", a.explain(ctx, repo, err)
	case len(files) == 0:
		return "", envelope.Invalid.New("workflow.unknown", "the default branch of %s has no workflow; add one under .gitea/workflows", repo).At("workflow")
	case name == "":
		return "", envelope.Invalid.New("workflow.ambiguous", "there are several workflows, so pass --workflow; %s", suggest.Hint("", files)).At("workflow")
	}
	return "", git.UnknownName("workflow", name, files)
}

// Start implements ci.Starter. Gitea answers with nothing, so the run has no number.
func (a *Actions) Start(ctx context.Context, repo, branch, workflow string) (ci.Run, error) {
	r := inRepo(repo, "/actions/workflows/%s/dispatches", url.PathEscape(workflow)).named("the workflow %s on %s", workflow, branch)
	reply, err := writeJSON(ctx, a.client, http.MethodPost, r, map[string]string{"ref": "refs/heads/" + branch})
	return ci.Run{State: ci.Queued, Event: ci.Manual, Branch: branch, Workflow: workflow}, silent(http.StatusNoContent, reply, err)
}
