package gitea

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

// marked returns a title with or without the mark by which Gitea knows a draft. It ignores the field of that name.
func marked(title string, draft bool) string {
	for _, mark := range []string{"WIP:", "[WIP]"} {
		if len(title) < len(mark) || !strings.EqualFold(title[:len(mark)], mark) {
			continue
		}
		if draft {
			return title
		}
		return marked(strings.TrimSpace(title[len(mark):]), false)
	}
	if draft {
		return "WIP: " + title
	}
	return title
}

// CreatePull implements git.PullWriter.
func (c *Client) CreatePull(ctx context.Context, repo string, draft git.PullDraft) (git.PullDetail, error) {
	body := drafted(draft.Draft)
	if body.Head, body.Base = draft.Head, draft.Base; draft.Unready {
		body.Title = marked(body.Title, true)
	}
	stored, err := send[pull](ctx, c, http.MethodPost, inRepo(repo, "/pulls"), body)
	return stored.detail(), err
}

// EditPull implements git.PullWriter.
func (c *Client) EditPull(ctx context.Context, repo string, number int, edit git.Edit) (git.PullDetail, error) {
	if edit.Draft != nil {
		edit.Title = marked(edit.Title, *edit.Draft)
	}
	stored, err := send[pull](ctx, c, http.MethodPatch, pullAt(repo, number, ""), edited(edit))
	return stored.detail(), err
}

// Merge implements git.PullWriter.
func (c *Client) Merge(ctx context.Context, repo string, number int, head string, method git.MergeMethod) error {
	if method == "fast-forward" {
		method = "fast-forward-only"
	}
	reply, err := writeJSON(ctx, c, http.MethodPost, pullAt(repo, number, "/merge"), struct {
		Do   git.MergeMethod `json:"Do"`
		Head string          `json:"head_commit_id"`
		// Left out, the repository's own setting would decide.
		DeleteBranch bool `json:"delete_branch_after_merge"`
	}{Do: cmp.Or(method, "merge"), Head: head})
	if reply.Status != http.StatusMethodNotAllowed && reply.Status != http.StatusConflict {
		return silent(http.StatusOK, reply, err)
	}
	quote := envelope.Classify(err, envelope.Failed).Quote
	if quote == "head out of date" {
		return git.HeadMoved("pr.head_moved", head, "now another commit")
	}
	// "Try again later" may also mean a conflict that will never clear, so none is retryable.
	return envelope.Failed.New("pr.not_mergeable", "the forge refused the merge; see `mosaic git pr view %d`, and which methods the repository allows", number).Quoting(quote)
}
