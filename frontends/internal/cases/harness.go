package cases

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	rules "github.com/mosaicstack/mosaic/capability/harness"
	"github.com/mosaicstack/mosaic/capability/skill"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func newSkill(h harness) skill.NameInput {
	h.WriteFile(filepath.Join(h.HostOf(policy.Orchestrator, policy.Orchestrator).SkillsDir(), "review/SKILL.md"), "Review well.")
	return skill.NameInput{Name: "review"}
}

func claudeReads(s skill.Skill) bool {
	text, _ := os.ReadFile(filepath.Join(s.Path, "SKILL.md"))
	return string(text) == "Review well."
}

func harnessCases() []mosaictest.Case {
	return []mosaictest.Case{
		mosaictest.NewCase(rules.Generate, func(harness) rules.PolicyInput { return rules.PolicyInput{Harness: rules.Claude} },
			func(_ harness, out capability.List[rules.File]) bool {
				if len(out.Items) != 1 {
					return false
				}
				text, _ := os.ReadFile(out.Items[0].Path)
				return strings.Contains(string(text), "mcp__mosaic__git_issue_view")
			}),
		mosaictest.NewCase(rules.Check, func(h harness) rules.PolicyInput {
			_, _ = rules.Generate.Call(context.Background(), h.As(policy.Orchestrator), rules.PolicyInput{})
			return rules.PolicyInput{}
		}, func(_ harness, out capability.List[rules.File]) bool {
			return len(out.Items) == 4 && out.Items[0].State == rules.Current
		}),
		mosaictest.NewCase(skill.List, func(h harness) capability.Page { newSkill(h); return capability.Everything },
			func(_ harness, out capability.List[skill.Skill]) bool {
				return len(out.Items) == 1 && out.Items[0].State == skill.Unregistered
			}),
		mosaictest.NewCase(skill.Register, newSkill, func(_ harness, out skill.Skill) bool { return out.Changed && claudeReads(out) }),
		mosaictest.NewCase(skill.Unregister, func(h harness) skill.NameInput {
			_, _ = skill.Register.Call(context.Background(), h.As(policy.Orchestrator), newSkill(h))
			return newSkill(h)
		}, func(_ harness, out skill.Skill) bool { return out.Changed && !claudeReads(out) }),
		mosaictest.NewCase(skill.Sync, func(h harness) capability.None { newSkill(h); return capability.None{} },
			func(_ harness, out capability.List[skill.Skill]) bool {
				return len(out.Items) == 1 && claudeReads(out.Items[0])
			}),
	}
}
