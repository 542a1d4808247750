// Package ci defines the capabilities for commit statuses and CI runs. Statuses come
// from the forge, whichever CI wrote them; runs come from a [Provider].
package ci

import "github.com/mosaicstack/mosaic/capability"

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups: map[string]string{
		"ci":        "Read checks, and work with CI runs",
		"ci queue":  "See what a branch has queued or running",
		"ci run":    "Read, start and stop CI runs",
		"ci status": "Read, wait for and set a commit's checks",
	},
	Capabilities: []capability.Entry{
		StatusView, StatusWait, StatusSet,
		RunList, RunView, RunLogs, RunStart, RunRestart, RunCancel, RunDeploy,
		QueueView, QueueWait,
	},
}

// with completes a spec for an effect. A Gitea token needs the repository's scope for all of them.
func with(effect capability.Effect, spec capability.Spec) capability.Spec {
	spec.Effect, spec.Credential, spec.Scopes = effect, capability.SeatCredential, []string{"read:repository"}
	if spec.Mutates() {
		spec.Scopes = []string{"write:repository"}
	}
	return spec
}
