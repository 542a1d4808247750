package mosaictest

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/policy"
)

func TestTheRedactionControlFailsWithoutAForge(t *testing.T) {
	type dump struct {
		Text string `json:"text"`
	}
	for name, leak := range map[string]func(*Harness) string{
		"the environment": func(h *Harness) string { return strings.Join(h.Host.Environ, " ") },
		"a password":      func(*Harness) string { return Password.Reveal() },
		"a credential's file": func(h *Harness) string {
			text, _ := os.ReadFile(h.Host.CredentialPath("bystander"))
			return string(text)
		},
	} {
		var tr trial
		leaky := capability.Define(capability.Spec{ID: "test.dump", Summary: "Dump", Effect: capability.Read},
			func(context.Context, capability.None, capability.None) (dump, error) {
				return dump{leak(tr.Harness)}, nil
			})
		tr = NewCase(leaky, func(*Harness) capability.None { return capability.None{} }, nil).trial(t, []Option{
			WithCapabilities(leaky), WithGrants(policy.Rule{Lanes: []string{policy.Orchestrator}, Capabilities: []string{leaky.ID}}),
		})
		if tr.redacted() == nil {
			t.Errorf("a capability that returns %s passed", name)
		}
	}
}
