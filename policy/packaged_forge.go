package policy

func forgeGrants() []Rule {
	return []Rule{
		{
			Lanes:        []string{Reader, Implementer, Reviewer, Orchestrator},
			Capabilities: []string{"git.issue.list", "git.issue.view"},
		},
		{
			Lanes:        []string{Implementer, Reviewer, Orchestrator},
			Capabilities: []string{"git.issue.comment"},
		},
	}
}
