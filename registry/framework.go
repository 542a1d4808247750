package registry

import "path"

// FrameworkDir returns the folder of the installed releases and their manifests.
func (h Host) FrameworkDir() string { return path.Join(h.ConfigDir(), "framework") }

// LegacyToolsDir returns the tree of scripts that mosaic replaces.
func (h Host) LegacyToolsDir() string { return path.Join(h.ConfigDir(), "tools") }

// LegacyStoreDir returns the folder for whatever a migration takes out of use. It is
// beside the tree, so that files move there by a rename.
func (h Host) LegacyStoreDir() string { return path.Join(h.ConfigDir(), "legacy") }

// MigrationPath returns the default file that describes a migration.
func (h Host) MigrationPath() string { return path.Join(h.ConfigDir(), "migration.json") }

// ShimCallsDir returns the folder in which shims count their callers.
func (h Host) ShimCallsDir() string { return path.Join(h.StateDir(), "shim-calls") }

// SnapshotsDir returns the folder of the verified copies that are being run.
func (h Host) SnapshotsDir() string { return path.Join(h.StateDir(), "snapshots") }

// UserUnitsDir returns the folder of the user's own systemd units.
func (h Host) UserUnitsDir() string {
	if dir := h.Getenv("XDG_CONFIG_HOME"); path.IsAbs(dir) {
		return path.Join(dir, "systemd/user")
	}
	return path.Join(h.Home, ".config/systemd/user")
}

// SystemUnitsDir is the folder of the administrator's systemd units.
const SystemUnitsDir = "/etc/systemd/system"

// SystemCallerPaths returns the places outside a home from which scripts are started.
func SystemCallerPaths() []string {
	return []string{
		SystemUnitsDir, "/etc/systemd/user", "/etc/crontab", "/etc/anacrontab",
		"/etc/cron.d", "/etc/cron.hourly", "/etc/cron.daily", "/etc/cron.weekly", "/etc/cron.monthly",
		"/etc/environment", "/etc/profile", "/etc/profile.d", "/etc/gitconfig", "/usr/local/bin", "/usr/local/sbin",
	}
}
