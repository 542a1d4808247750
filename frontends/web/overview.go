package web

import (
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/capability/setup"
)

// glance is how many items of each list the overview shows.
var glance = capability.Page{Limit: 6}

type overview struct {
	Approvals   *reading[capability.List[approval.Request]]
	Escalations *reading[capability.List[brain.Summary]]
	Uncertain   *reading[capability.List[operation.Owned]]
	Missions    *reading[capability.List[brain.Mission]]
	// Stats and Fleet are for admins.
	Stats *reading[audit.Stats]
	Fleet *fleet
}

func loadOverview(v *visit) (overview, error) {
	o := overview{
		Approvals:   read(v, approval.List, approval.ListInput{Page: glance}),
		Escalations: read(v, brain.TaskList, brain.ListInput{Status: string(macp.Escalated), Page: glance}),
		Missions:    read(v, coord.MissionList, coord.ListInput{Page: capability.Page{Limit: 4}}),
	}
	if v.Admin {
		o.Uncertain = read(v, operation.FleetList, glance)
		o.Stats, o.Fleet = read(v, audit.TrailStats, audit.StatsInput{}, v.queried(audit.TrailStats, "last")), readFleet(v, glance)
		return o, nil
	}
	own, err := need(v, operation.List, operation.ListInput{Unresolved: true, Page: glance})
	o.Uncertain = new(reading[capability.List[operation.Owned]])
	for _, write := range own.Items {
		if write.State == operation.Uncertain {
			o.Uncertain.Data.Items = append(o.Uncertain.Data.Items, operation.Owned{Owner: v.User.Actor().String(), Operation: write})
		}
	}
	return o, err
}

// Calm reports whether nothing is known to wait, and nothing is unknown.
func (o overview) Calm() bool {
	return len(o.Approvals.Data.Items)+len(o.Escalations.Data.Items)+len(o.Uncertain.Data.Items) == 0 &&
		o.Approvals.Problem == nil && o.Escalations.Problem == nil && o.Uncertain.Problem == nil
}

// welcome is the steps of a first run. Each is done once the thing exists, however it was made.
type welcome struct {
	Forges           *reading[capability.List[setup.Forge]]
	Policy, Packaged *reading[policies.Shown]
	Seats            capability.List[identity.Seat]
}

func loadWelcome(v *visit) (w welcome, err error) {
	w.Forges = read(v, setup.ForgeList, glance)
	w.Policy, w.Packaged = read(v, policies.Show, policies.ShowInput{}), read(v, policies.Show, policies.ShowInput{Packaged: true})
	w.Seats, err = need(v, identity.SeatList, glance)
	return w, err
}

// Step returns the number of the first step that is not done. The admin is the first.
func (w welcome) Step() int {
	return 2 + slices.Index([]bool{len(w.Forges.Data.Items) > 0, w.Policy.Data.Grants > 0, len(w.Seats.Items) > 0, false}, false)
}
