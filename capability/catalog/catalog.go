// Package catalog lists mosaic's own capabilities. Only wiring imports it: everything
// else is handed a capability.Catalog, to which users can add theirs.
package catalog

import (
	"slices"
	"sync"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/agentlog"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/discovery"
	"github.com/mosaicstack/mosaic/capability/egress"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/memory"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/capability/playbook"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/capability/secret"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/capability/transfer"
	"github.com/mosaicstack/mosaic/capability/workspace"
)

// All returns every built-in capability.
func All() capability.Catalog { return all() }

var all = sync.OnceValue(func() capability.Catalog {
	return capability.NewCatalog(slices.Concat(coordDomains(), harnessDomains(), migrateDomains(), prdDomains(), []capability.Domain{
		account.Domain,
		agentlog.Domain,
		bridge.Domain,
		chat.Domain,
		memory.Domain,
		model.Domain,
		playbook.Domain,
		workspace.Domain,
		approval.Domain,
		audit.Domain,
		ci.Domain,
		comms.Domain,
		discovery.Domain,
		egress.Domain,
		git.Domain,
		identity.Domain,
		macp.Domain,
		operation.Domain,
		policies.Domain,
		seat.Domain,
		secret.Domain,
		setup.Domain,
		transfer.Domain,
	})...)
})
