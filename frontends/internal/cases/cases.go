// Package cases holds one good call of every built-in capability. The controls and
// the parity suite run on it, and a capability without a case fails them.
package cases

import (
	"slices"

	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

type harness = *mosaictest.Harness

// All returns every case.
func All() []mosaictest.Case {
	return slices.Concat(
		gitCases(),
		commsCases(),
		adminCases(),
		accountCases(),
		agentCases(),
		seatCases(),
		kernelCases(),
		macpCases(),
		coordCases(),
		harnessCases(),
		migrateCases(),
		prdCases(),
		webCases(),
	)
}
