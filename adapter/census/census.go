// Package census reads a host for references to the legacy tree: its files and links,
// the user's crontab, and the PATH.
package census

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/migrate"
	"github.com/mosaicstack/mosaic/capability/migrate/reference"
	"github.com/mosaicstack/mosaic/registry"
)

// plantPrefix starts the name of a plant's folder. The run's token ends it.
const plantPrefix = ".mosaic-census-"

// Surveyor implements migrate.Surveyor.
type Surveyor struct {
	Host   registry.Host
	Detect reference.Detector
	// System has the paths that Scope.System adds. They need not exist.
	System []string
}

// Survey implements migrate.Surveyor.
func (s Surveyor) Survey(ctx context.Context, scope migrate.Scope) (migrate.Survey, error) {
	sc := s.newScan(scope)
	for _, root := range scope.Roots {
		if _, err := os.Stat(root); err != nil {
			return migrate.Survey{}, envelope.Invalid.New("input.invalid", "cannot scan %s: %w; give a --root that exists", root, errors.Unwrap(err)).At("roots")
		}
		sc.Roots = append(sc.Roots, disk.Real(root))
	}
	sc.Roots = slices.Compact(slices.Sorted(slices.Values(sc.Roots)))
	sc.WholeHome = below(sc.Roots, disk.Real(s.Host.Home))
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // only Linux has it
	sc.Boot = strings.TrimSpace(string(boot))
	unplant := sc.plant()
	err := sc.walkAll(ctx)
	if err == nil && sc.WholeHome {
		sc.readCrontab(ctx)
		sc.readPath()
	}
	slices.SortStableFunc(sc.Sightings, func(a, b migrate.Sighting) int { return cmp.Compare(a.File, b.File) })
	slices.SortFunc(sc.Gaps, func(a, b migrate.Gap) int { return cmp.Compare(a.File, b.File) })
	sc.Files = int(sc.files.Load())
	return sc.Survey, cmp.Or(err, disk.Verdict(unplant()))
}

// plant puts a plant in a hidden folder of each root that can take one.
func (sc *scan) plant() (unplant func() error) {
	var removals []func() error
	for _, root := range sc.Roots {
		entries, _ := os.ReadDir(root) // the walk reports a root that cannot be read
		for _, entry := range entries {
			if isPlant(entry.Name()) && entry.IsDir() {
				disk.Sweep(filepath.Join(root, entry.Name()))
			}
		}
		dir := filepath.Join(root, plantPrefix+sc.scope.Token)
		remove, err := disk.Scratch(dir)
		if err != nil {
			continue
		}
		removals = append(removals, remove)
		if file := filepath.Join(dir, "caller"); os.WriteFile(file, []byte(sc.scope.Plant), 0o600) == nil {
			sc.Plants = append(sc.Plants, file)
		}
	}
	return func() (err error) {
		for _, remove := range removals {
			err = errors.Join(err, remove())
		}
		return err
	}
}

func isPlant(name string) bool {
	token, ok := strings.CutPrefix(name, plantPrefix)
	return ok && len(token) == 32 && strings.Trim(token, "0123456789abcdef") == ""
}

// readCrontab asks crontab, since a user cannot read its spool. Without the program there is none.
func (sc *scan) readCrontab(ctx context.Context) {
	const name = "crontab"
	program, err := disk.Program(sc.Host, name)
	if err != nil {
		return
	}
	cmd := exec.CommandContext(ctx, program, "-l")
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = append(slices.Clip(sc.Host.Environ), "LC_ALL=C"), &stderr
	table, err := cmd.Output()
	if err == nil {
		var seen []migrate.Sighting
		seen, err = sc.detect(name, bytes.NewReader(table), make([]byte, reference.MinBuffer))
		sc.saw(seen...)
	}
	// A user without a table has nothing to read. BusyBox words that as a missing file.
	if said := stderr.String(); err != nil && !strings.Contains(said, "no crontab") && !strings.Contains(said, "No such file") {
		sc.Gaps = append(sc.Gaps, migrate.Gap{File: name, Reason: "`crontab -l` failed: " + err.Error()})
	}
}

func (sc *scan) readPath() {
	for _, dir := range filepath.SplitList(sc.Host.Getenv("PATH")) {
		if script, ok := sc.names(filepath.Clean(dir)); ok {
			sc.saw(migrate.Sighting{File: "$PATH", Script: script, Kind: migrate.PathEntry})
		}
	}
}

func below(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { _, ok := disk.Within(dir, path); return ok })
}
