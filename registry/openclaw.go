package registry

import "path"

// OpenClawPath returns OpenClaw's configuration, in which model keys are looked for too.
func (h Host) OpenClawPath() string { return path.Join(h.Home, ".openclaw/openclaw.json") }
