// Package catalog lists mosaic's own capabilities. Only wiring imports it: everything
// else is handed a capability.Catalog, to which users can add theirs.
package catalog

import (
	"sync"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/agentlog"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/discovery"
	"github.com/mosaicstack/mosaic/capability/egress"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/harness"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/install"
	"github.com/mosaicstack/mosaic/capability/integrity"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/memory"
	"github.com/mosaicstack/mosaic/capability/migrate"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/capability/persona"
	"github.com/mosaicstack/mosaic/capability/playbook"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/capability/prd"
	"github.com/mosaicstack/mosaic/capability/rails"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/capability/secret"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/capability/skill"
	"github.com/mosaicstack/mosaic/capability/transfer"
	"github.com/mosaicstack/mosaic/capability/workspace"
)

// All returns every built-in capability.
func All() capability.Catalog { return all() }

var all = sync.OnceValue(func() capability.Catalog {
	return capability.NewCatalog(
		account.Domain,
		agentlog.Domain,
		approval.Domain,
		audit.Domain,
		brain.Domain,
		bridge.Domain,
		chat.Domain,
		ci.Domain,
		comms.Domain,
		coord.Domain,
		discovery.Domain,
		egress.Domain,
		git.Domain,
		harness.Domain,
		identity.Domain,
		install.Domain,
		integrity.Domain,
		macp.Domain,
		memory.Domain,
		migrate.Domain,
		model.Domain,
		operation.Domain,
		persona.Domain,
		playbook.Domain,
		policies.Domain,
		prd.Domain,
		rails.Domain,
		seat.Domain,
		secret.Domain,
		setup.Domain,
		skill.Domain,
		transfer.Domain,
		workspace.Domain,
	)
})
