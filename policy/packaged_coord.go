package policy

// coordGrants lets every lane read the plan, and the orchestrator write it. Only that lane
// dispatches, and only to its own site. No lane has coord.task.report: seats do not judge work.
func coordGrants() []Rule {
	ownSite := map[string][]string{"site": {"local"}}
	return []Rule{
		{
			Lanes: []string{Reader, Implementer, Reviewer, Orchestrator},
			Capabilities: []string{
				"brain.project.list", "brain.project.view", "brain.task.list", "brain.task.view",
				"coord.mission.list", "coord.mission.view", "coord.task.ready", "coord.task.board", "coord.event.list",
			},
		},
		{
			Lanes: []string{Orchestrator},
			Capabilities: []string{
				"brain.project.create", "brain.project.update", "brain.project.delete", "brain.task.create", "brain.task.update", "brain.task.delete",
				"coord.mission.create", "coord.mission.import", "coord.mission.update", "coord.mission.delete",
				"coord.mission.pause", "coord.mission.resume", "coord.mission.cancel",
			},
		},
		{Lanes: []string{Orchestrator}, Capabilities: []string{"coord.task.dispatch"}, Scope: ownSite},
		{Lanes: []string{Implementer, Orchestrator}, Capabilities: []string{"coord.task.claim"}, Scope: ownSite},
		{Lanes: []string{Implementer, Orchestrator}, Capabilities: []string{"coord.task.heartbeat", "coord.task.complete", "coord.task.fail"}},
	}
}
