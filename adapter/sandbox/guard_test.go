package sandbox_test

import (
	"os"
	"path/filepath"
	"strings"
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

func TestCredentialsAndFilesAreRefused(t *testing.T) {
	is, home := is.New(t), t.TempDir()
	keeper := sandbox.Keeper{Sandbox: sandbox.Sandbox{Program: "/usr/bin/mosaic", Host: registry.HostFrom([]string{"HOME=" + home})}, Dir: t.TempDir()}
	write := func(name, text string) string {
		path := filepath.Join(home, name)
		is.NoErr(os.MkdirAll(filepath.Dir(path), 0o700))
		is.NoErr(os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	expect := func(o seat.Options, want, about string) {
		_, err := keeper.Podman(seat.Plan{Boundary: seat.Boundary{Seat: "dev"}, Options: o})
		if envelope.CodeOf(err) != want || err != nil && strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: want %q and no secret, got %v", about, want, err)
		}
	}
	for _, name := range []string{".netrc", ".git-credentials", ".config/git/credentials"} {
		expect(seat.Options{ReadOnly: []string{write(name, "s3cret")}}, "seat.exposes", name)
	}
	notes := write("notes.txt", "")
	expect(seat.Options{ReadOnly: []string{notes}}, "", "a read-only file")
	expect(seat.Options{Workspace: notes}, "seat.no_folder", "a file as the workspace")
	for config, want := range map[string]string{
		"[remote \"origin\"]\n\turl = ssh://git@example.test:2222/a/b.git\n":                          "",
		"[remote \"origin\"]\n\turl = http://me@example.test:3000/a/b@c\n":                            "",
		"[http]\r\n\textraHeader =\r\n[core]\r\n":                                                     "",
		"[remote \"origin\"]\n\turl = https://me:s3cret@example.test/a/b\n":                           "seat.exposes",
		"[remote \"origin\"]\n\turl = https://" + strings.Repeat("s3cret", 7) + "@example.test/a/b\n": "seat.exposes",
		"[url \"https://:s3cret@example.test/\"]\n\tinsteadOf = short:\n":                             "seat.exposes",
		"[http \"https://example.test/\"]\r\n\textraHeader = Key: s3cret\r\n":                         "seat.exposes",
	} {
		write("work/.git/config", config)
		expect(seat.Options{Workspace: filepath.Join(home, "work")}, want, config)
	}
}
