package web

import (
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/memory"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/playbook"
	"github.com/mosaicstack/mosaic/capability/secret"
)

func loadPreferences(v *visit) (*reading[capability.List[memory.Preference]], error) {
	return read(v, memory.PreferenceList, v.page()), nil
}

type insights struct {
	capability.List[memory.Insight]
	// Method is that of the search that found them, if one did.
	Method string
}

func loadMemory(v *visit) (insights, error) {
	if found := shown(v, memory.InsightSearch); found != nil {
		return insights{capability.List[memory.Insight]{Items: found.Items}, found.Method}, nil
	}
	all, err := need(v, memory.InsightList, v.page())
	return insights{List: all}, err
}

type providers struct {
	Models  capability.List[model.Offer]
	Secrets *reading[capability.List[secret.Stored]]
}

func loadProviders(v *visit) (p providers, err error) {
	p.Secrets = readIfAllowed(v, secret.List, v.page())
	p.Models, err = need(v, model.ProviderList, capability.None{})
	return p, err
}

func loadSkills(v *visit) (capability.List[playbook.Skill], error) {
	return need(v, playbook.List, v.page())
}

func loadSkill(v *visit) (playbook.Skill, error) {
	return need(v, playbook.View, playbook.Ref{ID: v.r.PathValue("id")})
}

type servers struct {
	Servers capability.List[bridge.Server]
	Tools   *reading[capability.List[bridge.Tool]]
}

func loadServers(v *visit) (s servers, err error) {
	s.Tools = read(v, bridge.ToolList, v.page())
	s.Servers, err = need(v, bridge.ServerList, capability.Everything)
	return s, err
}

type users struct {
	capability.List[account.User]
	// Link has just been made, or is nil.
	Link *account.Link
}

func loadUsers(v *visit) (users, error) {
	all, err := need(v, account.UserList, v.page())
	return users{all, shown(v, account.UserLink)}, err
}

func loadHealth(v *visit) (account.Health, error) {
	return need(v, account.HealthView, capability.None{})
}
