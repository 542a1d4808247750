package sandbox_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/sandbox"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/registry"
)

func TestFoldersThatWouldUndoTheBoundaryAreRefused(t *testing.T) {
	is, root := is.New(t), t.TempDir()
	for _, dir := range []string{"home/.ssh/keys", "home/work", "state/seats", "state-of-the-art", "bin", "other/.ssh"} {
		is.NoErr(os.MkdirAll(filepath.Join(root, dir), 0o700))
	}
	is.NoErr(os.Symlink(root+"/state", root+"/link"))
	keeper := sandbox.Keeper{Sandbox: sandbox.Sandbox{Program: root + "/bin/mosaic", Host: registry.HostFrom([]string{"HOME=" + root + "/home"})}, Dir: t.TempDir()}
	const exposes = "seat.exposes"
	for dir, want := range map[string]string{
		"home/work": "", "state-of-the-art": "", "missing": "seat.no_folder",
		".": exposes, "home": exposes, "home/.ssh/keys": exposes, "state/seats": exposes, "link": exposes, "bin": exposes, "other": exposes,
	} {
		plan := seat.Plan{Boundary: seat.Boundary{Seat: "dev", Private: []string{root + "/state"}}, Options: seat.Options{Workspace: filepath.Join(root, dir)}}
		if _, err := keeper.Podman(plan); envelope.CodeOf(err) != want {
			t.Errorf("%s: want %q, got %v", dir, want, err)
		}
	}
}
