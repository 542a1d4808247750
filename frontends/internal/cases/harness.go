package cases

import (
	"context"
	"os"
	"path/filepath"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/skill"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

func newSkill(h harness) skill.NameInput {
	h.WriteFile(filepath.Join(h.Host.SkillsDir(), "review/SKILL.md"), "Review well.")
	return skill.NameInput{Name: "review"}
}

func claudeReads(s skill.Skill) bool {
	text, _ := os.ReadFile(filepath.Join(s.Path, "SKILL.md"))
	return string(text) == "Review well."
}

func harnessCases() []mosaictest.Case {
	return []mosaictest.Case{
		mosaictest.NewCase(skill.List, func(h harness) capability.Page { newSkill(h); return capability.Everything },
			func(_ harness, out capability.List[skill.Skill]) bool {
				return len(out.Items) == 1 && out.Items[0].State == skill.Unregistered
			}),
		mosaictest.NewCase(skill.Register, newSkill, func(_ harness, out skill.Skill) bool { return out.Changed && claudeReads(out) }),
		mosaictest.NewCase(skill.Unregister, func(h harness) skill.NameInput {
			_, _ = skill.Register.Call(context.Background(), h, newSkill(h))
			return newSkill(h)
		}, func(_ harness, out skill.Skill) bool { return out.Changed && !claudeReads(out) }),
		mosaictest.NewCase(skill.Sync, func(h harness) capability.None { newSkill(h); return capability.None{} },
			func(_ harness, out capability.List[skill.Skill]) bool {
				return len(out.Items) == 1 && claudeReads(out.Items[0])
			}),
	}
}
