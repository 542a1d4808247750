package tmux

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// agentPanes returns the panes in which a seat's agent could be, the oldest first: the
// marked ones, or else those that are no shell, or else any. Focus plays no part.
func agentPanes(all []pane, seat comms.Address) []pane {
	panes := slices.DeleteFunc(slices.Clone(all), func(p pane) bool { return p.session != string(seat) })
	for _, unlikely := range []func(pane) bool{func(p pane) bool { return p.marked == 0 }, pane.atShell} {
		if likely := slices.DeleteFunc(slices.Clone(panes), unlikely); len(likely) > 0 {
			panes = likely
		}
	}
	slices.SortFunc(panes, func(a, b pane) int { return a.id - b.id })
	return slices.CompactFunc(panes, func(a, b pane) bool { return a.id == b.id })
}

// paneOf returns a seat's pane. If a younger pane shows an agent's prompt too, nothing
// says which is meant.
func (t *Transport) paneOf(ctx context.Context, server Server, seat comms.Address) (pane, error) {
	all, err := server.panes(ctx)
	if err != nil {
		return pane{}, err
	}
	panes := agentPanes(all, seat)
	if len(panes) == 0 {
		return pane{}, envelope.Unavailable.New("tmux.unavailable", "the tmux session %q has ended", seat).Retry()
	}
	names := []string{panes[0].target()}
	for _, other := range panes[1:] {
		if _, err := t.typistFor(ctx, server, other); err == nil {
			names = append(names, other.target())
		}
	}
	if len(names) > 1 {
		return pane{}, envelope.Invalid.New("address.ambiguous", "the agent of %q could be in the pane %s; mark it with `tmux -L %s set -p -t PANE @mosaic-agent on`",
			seat, strings.Join(names, " or "), server.Socket).At("address")
	}
	return panes[0], nil
}

// typistFor returns a typist for a pane that is ready, or says why it is not.
func (t *Transport) typistFor(ctx context.Context, server Server, p pane) (*typist, error) {
	prompts, err := t.Prompts()
	if err != nil {
		return nil, err
	}
	p, s, err := server.look(ctx, p.id)
	if err != nil {
		return nil, err
	}
	if obstacle := p.obstacle(); obstacle != "" {
		return nil, errors.New(obstacle)
	}
	prompt, ok := ready(prompts, s)
	if !ok {
		return nil, errors.New("it shows no empty input of a known kind")
	}
	if slices.Contains(prompt.except, p.front.name) {
		return nil, fmt.Errorf("its prompt could be that of a shell behind %s; if it is an agent's, add it to prompts.json", p.front.name)
	}
	return &typist{server, p, prompt}, nil
}
