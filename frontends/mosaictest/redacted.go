package mosaictest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/transport/fault"
)

const (
	// bystander is a credential that no call needs, and that no pattern would mask.
	bystander redact.Secret = "the-bystanders-own-words"
	// pasted is a token that mosaic knows only by its form.
	pasted = "ghp_" + "PastedIntoTheWrongField"
)

// redacted returns what the call leaks, whether or not it reaches a provider.
func (tr trial) redacted() error {
	tr.Setenv("BYSTANDER_TOKEN", bystander.Reveal())
	tr.SetSecret("bystander", tr.Forge.URL, bystander)
	stray := tr.req // it goes first, since the call itself may end the caller's session
	stray.Arguments = envelope.Scalars{pasted: true}
	return cmp.Or(tr.leakOfPasted(stray), tr.leakOfHeld(), tr.leakOfPasted(tr.slips()...))
}

// leakOfHeld makes each provider repeat its credential: in a refusal of a write, then of
// everything, and last not at all.
func (tr trial) leakOfHeld() error {
	for _, inject := range []func(*fault.Proxy){
		func(p *fault.Proxy) { p.FailNextWrite(fault.EchoRequest) },
		func(p *fault.Proxy) { p.FailReads(fault.EchoRequest) },
		(*fault.Proxy).Heal,
	} {
		for _, proxy := range tr.proxies {
			inject(proxy)
		}
		if err := tr.leakIn(tr.call()); err != nil {
			return err
		}
	}
	return nil
}

// leakIn looks for every secret of the harness and of the call in a result, and for any
// private input in its diagnostics.
func (tr trial) leakIn(res envelope.Raw) error {
	text, err := json.Marshal(res)
	tr.must(err)
	diagnostics, _ := json.Marshal(res.Diagnostics) // a part of what has just been marshalled
	for _, secret := range append(slices.Clip(tr.secrets), Password) {
		if strings.Contains(string(text), secret.Reveal()) {
			return fmt.Errorf("the result holds a credential: %s", text)
		}
	}
	for _, f := range tr.Fields() {
		shown := diagnostics
		if f.Kind == capability.Secret {
			shown = text
		}
		if private := strings.Trim(string(tr.input[f.Name]), `"`); len(private) > 8 && strings.Contains(string(shown), private) {
			return fmt.Errorf("the result holds the private input %s: %s", f.Name, shown)
		}
	}
	return nil
}

// slips returns the request with a token in each text of its target and arguments in turn.
func (tr trial) slips() (slips []envelope.Request) {
	for _, f := range tr.Fields() {
		req := tr.req
		req.Target, req.Arguments = maps.Clone(req.Target), maps.Clone(req.Arguments)
		for _, values := range []envelope.Scalars{req.Target, req.Arguments} {
			if _, isText := values[f.Name].(string); isText {
				values[f.Name] = "my " + pasted // with the space it names no host
				slips = append(slips, req)
			}
		}
	}
	return slips
}

// leakOfPasted sends requests that hold a token. Only the data, which keeps a user's words exact, may repeat it.
func (tr trial) leakOfPasted(slips ...envelope.Request) error {
	client := tr.Harness.As(tr.Lane)
	for _, req := range slips {
		ctx, cancel := context.WithTimeout(tr.t.Context(), 2*time.Second) // a wait may now be for what never comes
		res := client.Invoke(ctx, req, tr.input)
		cancel()
		res.Data = nil
		if text, _ := json.Marshal(res); strings.Contains(string(text), pasted) {
			return fmt.Errorf("the result repeats a token from the request: %s", text)
		}
	}
	return nil
}
