package census_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/census"
	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/capability/migrate"
	"github.com/mosaicstack/mosaic/capability/migrate/reference"
	"github.com/mosaicstack/mosaic/registry"
)

const call = "~/.config/mosaic/tools/a.sh\n"

// survey writes files below a new folder, and surveys its home with an empty plant.
func survey(t *testing.T, detect reference.Detector, files map[string]string) (seen []string, gaps []migrate.Gap) {
	is, dir := is.New(t), disk.Real(t.TempDir())
	for name, text := range files {
		is.NoErr(disk.Disk{Dir: dir}.Save(name, []byte(text)))
	}
	is.NoErr(errors.Join(os.MkdirAll(dir+"/home", 0o700), syscall.Mkfifo(dir+"/home/pipe", 0o600)))
	s := census.Surveyor{
		Host:   registry.HostFrom([]string{"HOME=" + dir + "/home", "PATH=/nowhere:" + dir + "/home/.config/mosaic/tools/git/"}),
		Detect: detect, System: []string{dir + "/etc/crontab", dir + "/etc/cron.d", dir + "/etc/missing"},
	}
	found, err := s.Survey(t.Context(), migrate.Scope{Roots: []string{dir + "/home"}, System: true, Token: strings.Repeat("1", 32), Ignore: func(string) bool { return false }})
	is.NoErr(err)
	for _, s := range found.Sightings {
		seen = append(seen, fmt.Sprint(strings.TrimPrefix(s.File, dir+"/"), " ", s.Script))
	}
	return seen, found.Gaps
}

func TestWhatIsReadAndWhatIsNot(t *testing.T) {
	seen, gaps := survey(t, reference.Detect, map[string]string{
		"etc/crontab": call, "etc/cron.d/job": call, "etc/other": call,
		"home/bin/mosaic": "\x7fELF" + call, "home/bin/compiled": "\x7fELF" + call, "home/wrap/mosaic": "#!/bin/sh\n" + call,
		"home/.git/logs/HEAD": call, "home/.git/hooks/pre-push": call, "home/logs/today": call, "home/.local/state/mosaic/ledger/x": call,
		"home/.cache/mosaic/harness/1/guide.md": call,
	})
	is.New(t).Equal(seen, []string{
		"$PATH git", "etc/cron.d/job a.sh", "etc/crontab a.sh",
		"home/.git/hooks/pre-push a.sh", "home/bin/compiled a.sh", "home/logs/today a.sh", "home/wrap/mosaic a.sh",
	})
	is.New(t).Equal(gaps, nil)
}

func TestAFileThatFailsWhileItIsReadIsAGap(t *testing.T) {
	failing := func(io.Reader, []byte, func(reference.Reference)) error { return syscall.EIO }
	_, gaps := survey(t, failing, map[string]string{"home/a": call})
	is.New(t).True(len(gaps) == 2 && strings.HasSuffix(gaps[1].File, "/home/a")) // after the plant
}
