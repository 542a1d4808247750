package policy

// forgeGrants keeps the three powers apart: the implementer writes the change, the
// reviewer judges it, and the orchestrator alone sets checks and merges. No lane has
// ci.run.deploy or git.pr.merge-unchecked, which an operator grants for named repositories.
func forgeGrants() []Rule {
	workers := []string{Implementer, Reviewer, Orchestrator}
	editComments := []string{"git.comment.edit", "git.comment.delete"}
	return []Rule{
		{
			Lanes: []string{Reader, Implementer, Reviewer, Orchestrator},
			Capabilities: []string{
				"git.issue.list", "git.issue.view", "git.comment.list", "git.label.list", "git.milestone.list",
				"git.pr.list", "git.pr.view", "git.pr.diff", "git.pr.files", "git.pr.reviews",
				"git.repo.list", "git.repo.view", "git.branch.list", "git.branch.view", "git.file.list", "git.file.view",
				"git.release.list", "git.release.view",
				"ci.status.view", "ci.status.wait", "ci.run.list", "ci.run.view", "ci.run.logs", "ci.queue.view", "ci.queue.wait",
			},
		},
		{Lanes: workers, Capabilities: []string{"git.issue.comment", "git.issue.create", "git.pr.comment"}},
		{Lanes: workers, Capabilities: editComments, Scope: map[string][]string{"whose": {"own"}}},
		{
			Lanes: []string{Implementer, Orchestrator},
			Capabilities: []string{
				"git.issue.edit", "git.issue.close", "git.issue.reopen",
				"git.label.create", "git.label.edit", "git.milestone.create", "git.milestone.edit", "git.milestone.close",
				"git.pr.create", "git.pr.edit", "git.pr.close", "git.pr.reopen",
				"ci.run.start", "ci.run.restart", "ci.run.cancel",
			},
		},
		{Lanes: []string{Reviewer, Orchestrator}, Capabilities: []string{"git.pr.review"}},
		{
			Lanes:        []string{Orchestrator},
			Capabilities: append([]string{"git.label.delete", "git.release.create", "ci.status.set", "git.pr.merge"}, editComments...),
		},
	}
}
