package registry

import "path"

// SkillsDir returns the canonical root of skills, which holds one folder for each.
func (h Host) SkillsDir() string { return path.Join(h.ConfigDir(), "skills") }

// ClaudeSkillsDir returns the folder in which Claude Code looks for skills.
func (r Registry) ClaudeSkillsDir() string { return path.Join(r.ClaudeConfigDir.Value, "skills") }

// ClaudeSettingsPath returns the user's settings of Claude Code.
func (r Registry) ClaudeSettingsPath() string {
	return path.Join(r.ClaudeConfigDir.Value, "settings.json")
}

// CodexDir returns Codex's own folder, for which schema v1 has no key.
func (h Host) CodexDir() string {
	if dir := h.Getenv("CODEX_HOME"); dir != "" {
		return dir
	}
	return path.Join(h.Home, ".codex")
}

// HarnessCacheDir returns the folder of what launchers and the hook can make again.
func (h Host) HarnessCacheDir() string { return path.Join(h.Home, ".cache/mosaic/harness") }

// ScriptDirs returns where the legacy scripts may be.
func (h Host) ScriptDirs() []string {
	dirs := []string{h.LegacyToolsDir()}
	if home := h.Getenv("MOSAIC_HOME"); path.IsAbs(home) && path.Clean(home) != h.ConfigDir() {
		dirs = append(dirs, path.Join(home, "tools"))
	}
	return dirs
}

// Variables names the variables that steer mosaic under this registry, for a harness that
// gives its MCP servers only those that are listed.
func (r Registry) Variables() []string {
	names := []string{"MOSAIC_SEAT", "MOSAIC_LANE", "MOSAIC_MATRIX_TOKEN", "SSH_AUTH_SOCK", "TMUX_TMPDIR"}
	for _, s := range settings {
		names = append(names, s.override)
	}
	for _, instance := range r.Gitea {
		name := EnvName(instance.Name)
		names = append(names, "MOSAIC_GITEA_"+name+"_TOKEN", "MOSAIC_WOODPECKER_"+name+"_TOKEN", "MOSAIC_INSTANCES_GITEA_"+name+"_URL_OVERRIDE")
	}
	return names
}
