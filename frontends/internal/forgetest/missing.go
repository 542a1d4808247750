package forgetest

import (
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/frontends/internal/cases"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

var missingScenarios = scenarios{"each kind of missing thing has one code": oneCodeForEachKind}

func oneCodeForEachKind(w world) {
	w.signIn(giteatest.Admin) // only an owner can tell that a run does not exist
	for code, calls := range map[string][]string{
		"branch.unknown": {
			"git.branch.view branch", "git.pr.list base", "ci.run.list branch", "ci.run.start branch", "ci.queue.view branch", "ci.queue.wait branch",
		},
		"label.unknown":     {"git.label.delete name"},
		"milestone.unknown": {"git.milestone.close title", "git.issue.list milestone"},
		"user.unknown":      {"git.issue.list author", "git.issue.list assignee", "git.pr.list author", "git.repo.list owner"},
		git.CodeNotFound: {
			"git.issue.view number", "git.comment.list number", "git.pr.view number", "git.pr.diff number", "git.pr.files number", "git.pr.reviews number",
			"ci.status.view pr", "ci.status.wait pr", "ci.run.list pr", "ci.run.logs pr", "ci.run.view number", "ci.run.logs number",
			"git.file.list ref", "ci.status.view ref", "ci.run.list ref", "ci.run.logs ref", "git.release.view tag",
		},
	} {
		for _, call := range calls {
			id, field, _ := strings.Cut(call, " ")
			if res := w.naming(id, field); envelope.CodeOf(res.Err()) != code {
				w.t.Errorf("%s: want %s, got %s with %v", call, code, res.Status, res.Diagnostics)
			}
		}
	}
}

// naming calls a capability with one field that names what the repository lacks.
func (w world) naming(id, field string) envelope.Raw {
	req := envelope.Request{SchemaVersion: envelope.SchemaVersion, CapabilityID: id, Target: envelope.Scalars{"instance": w.Repo.Instance}, Arguments: envelope.Scalars{}}
	all := cases.Forge()
	d := all[slices.IndexFunc(all, func(c mosaictest.Case) bool { return c.ID == id })]
	if _, ok := d.Field("repo"); ok {
		req.Target["repo"] = w.Repo.FullName
	}
	f, _ := d.Field(field)
	into := req.Arguments
	if f.Role == capability.Target {
		into = req.Target
	}
	if into[field] = "nope"; f.Kind == capability.Int {
		into[field] = 9999
	}
	return w.As(policy.Orchestrator).Invoke(w.ctx, req, nil)
}
