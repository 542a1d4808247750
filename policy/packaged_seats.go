package policy

// seatGrants lets every lane fetch, and those that write push to branches of their own.
func seatGrants() []Rule {
	return []Rule{
		{
			Lanes:        []string{Reader, Implementer, Reviewer, Orchestrator},
			Capabilities: []string{"git.repo.fetch"},
		},
		{
			Lanes:        []string{Implementer, Orchestrator},
			Capabilities: []string{"git.repo.push"},
			Scope:        map[string][]string{"ref": {"refs/heads/{seat}/*"}},
		},
	}
}
