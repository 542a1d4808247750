package policy

import "slices"

// The packaged lanes.
const (
	Reader       = "reader"
	Implementer  = "implementer"
	Reviewer     = "reviewer"
	Orchestrator = "orchestrator"
)

// Packaged returns the lanes that local mode uses, and that an operator can take as
// the start of mosaicd's policy. Ids are spelled out, so that a new capability is
// granted to no one by accident.
func Packaged() Document {
	return Document{SchemaVersion: SchemaVersion, Grants: slices.Concat(
		forgeGrants(),
		commsGrants(),
		seatGrants(),
		coordGrants(),
	)}
}
