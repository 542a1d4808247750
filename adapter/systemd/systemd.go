// Package systemd drives systemd through systemctl and systemd-analyze.
package systemd

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/unit"
	"github.com/mosaicstack/mosaic/registry"
)

// Manager implements unit.Manager.
type Manager struct {
	Host registry.Host
	// System selects the system's manager instead of the user's.
	System bool
}

// Verify implements unit.Manager.
func (m Manager) Verify(ctx context.Context, paths ...string) error {
	// It starts a trial manager, which needs a runtime folder and is kept out of the real one's.
	scratch, err := os.MkdirTemp("", "mosaic-verify-")
	if err != nil {
		return disk.Verdict(err)
	}
	defer os.RemoveAll(scratch)
	m.Host.Environ = append(slices.Clip(m.Host.Environ), "XDG_RUNTIME_DIR="+scratch)
	_, err = m.run(ctx, "systemd-analyze", slices.Concat([]string{"verify", "--man=no", "--"}, paths))
	return err
}

// Reload implements unit.Manager.
func (m Manager) Reload(ctx context.Context) error {
	_, err := m.run(ctx, "systemctl", []string{"daemon-reload"})
	return err
}

// Do implements unit.Manager.
func (m Manager) Do(ctx context.Context, verb unit.Verb, name string) error {
	_, err := m.run(ctx, "systemctl", append(strings.Fields(string(verb)), "--", name))
	return err
}

// State implements unit.Manager.
func (m Manager) State(ctx context.Context, name string) (state unit.State, err error) {
	out, err := m.run(ctx, "systemctl", []string{"show", "--property=LoadState,UnitFileState,ActiveState,TriggeredBy", "--", name})
	for line := range strings.Lines(out) {
		switch property, value, _ := strings.Cut(strings.TrimSpace(line), "="); property {
		case "LoadState":
			state.Loaded = value == "loaded"
		case "UnitFileState":
			state.Enabled = value == "enabled"
		case "ActiveState":
			state.Active = value == "active" || value == "reloading" // which still runs the old command
		case "TriggeredBy":
			state.TriggeredBy = strings.Fields(value)
		}
	}
	return state, err
}

func (m Manager) run(ctx context.Context, program string, args []string) (string, error) {
	path, err := disk.Program(m.Host, program)
	if err != nil {
		return "", err
	}
	scope := "--user"
	if m.System {
		scope = "--system"
	}
	cmd := exec.CommandContext(ctx, path, append([]string{scope}, args...)...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = m.Host.Environ, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", envelope.Failed.New("unit.refused", "`%s %s %s` failed (%w): %.400s", program, scope, args[0], err, strings.Join(strings.Fields(stderr.String()), " "))
	}
	return string(out), nil
}
