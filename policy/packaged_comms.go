package policy

func commsGrants() []Rule {
	return []Rule{
		{
			Lanes: []string{Reader, Implementer, Reviewer, Orchestrator},
			Capabilities: []string{
				"comms.message.list", "comms.message.view", "comms.message.status", "comms.message.wait", "comms.message.ack", "comms.peer.list",
			},
		},
		{
			Lanes:        []string{Implementer, Reviewer, Orchestrator},
			Capabilities: []string{"comms.message.send"},
		},
	}
}
