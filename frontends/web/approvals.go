package web

import (
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/git"
)

func loadApprovals(v *visit) (capability.List[approval.Request], error) {
	return need(v, approval.List, approval.ListInput{State: v.Query.Get("state"), Page: v.page()})
}

type request struct {
	approval.Detail
	// Change is nil unless the request is for a merge.
	Change *change
}

func loadApproval(v *visit) (r request, err error) {
	r.Detail, err = need(v, approval.View, approval.IDInput{ID: v.r.PathValue("id")})
	if r.CapabilityID == git.PullMerge.ID || r.CapabilityID == git.PullMergeUnchecked.ID {
		number, _ := r.Target["number"].(float64)
		r.Change = readChange(v, git.Repo{Instance: scalar(r.Target["instance"]), FullName: scalar(r.Target["repo"])}, int(number))
	}
	return r, err
}

// Moved reports whether the pull request is no longer what the request would merge.
func (r request) Moved() bool {
	now, diff := r.Change.Pull.Data, r.Change.Diff
	return diff.Problem == nil && diff.Data.HeadSHA != r.Arguments["head"] || // if only the diff could be read
		r.Change.Pull.Problem == nil && (now.HeadSHA != r.Arguments["head"] || now.Base != r.Arguments["base"])
}
