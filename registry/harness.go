package registry

import "path"

// SkillsDir returns the canonical root of skills, which holds one folder for each.
func (h Host) SkillsDir() string { return path.Join(h.ConfigDir(), "skills") }

// ClaudeSkillsDir returns the folder in which Claude Code looks for skills.
func (r Registry) ClaudeSkillsDir() string { return path.Join(r.ClaudeConfigDir.Value, "skills") }
