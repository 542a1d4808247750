package systemd_test

import (
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/systemd"
	"github.com/mosaicstack/mosaic/adapter/systemd/systemdtest"
	"github.com/mosaicstack/mosaic/registry"
)

func TestWhichStatesCountAsActive(t *testing.T) {
	bin := t.TempDir()
	systemdtest.WriteScript(bin+"/systemctl", "#!/bin/sh\nfor name; do :; done\necho ActiveState=$name\necho TriggeredBy=\n")
	manager := systemd.Manager{Host: registry.HostFrom([]string{"HOME=" + bin, "PATH=" + bin})}
	for word, want := range map[string]bool{"active": true, "reloading": true, "activating": false, "deactivating": false, "inactive": false, "failed": false} {
		state, err := manager.State(t.Context(), word)
		is.New(t).True(err == nil && state.Active == want && len(state.TriggeredBy) == 0)
	}
}
