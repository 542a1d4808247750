package legacy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/capability/migrate"
)

func (t Tree) calls() records[migrate.Calls] {
	return records[migrate.Calls]{t.Disk, t.Host.ShimCallsDir()}
}

// Calls implements migrate.Shims.
func (t Tree) Calls() ([]migrate.Calls, error) {
	all, err := t.calls().all()
	slices.SortFunc(all, func(a, b migrate.Calls) int {
		return cmp.Or(cmp.Compare(a.Script, b.Script), cmp.Compare(a.Caller, b.Caller))
	})
	return all, err
}

// Count records that this process's parent has called the shim of a script.
func (t Tree) Count(ctx context.Context, script string) error {
	if err := t.Host.CheckHome(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	unlock, err := disk.Lock(ctx, t.Host.ShimCallsDir())
	if err != nil {
		return err
	}
	defer unlock()
	caller := describe(os.Getppid())
	if seat := t.Host.Getenv("MOSAIC_SEAT"); seat != "" {
		caller += " in seat " + seat
	}
	key := script + "\x00" + caller
	before, err := t.calls().read(t.calls().path(key))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return t.calls().put(key, migrate.Calls{Version: recordVersion, Script: script, Caller: caller, Count: before.Count + 1, Last: time.Now().UTC()})
}

// describe names a process by its program and, for an interpreter, its script. Other
// arguments may be secret, and are left out.
func describe(pid int) string {
	proc := fmt.Sprint("/proc/", pid)
	name, err := os.ReadFile(proc + "/comm")
	if err != nil {
		return "an unknown process"
	}
	program := strings.TrimSpace(string(name))
	cmdline, _ := os.ReadFile(proc + "/cmdline") // the name will do
	cwd, _ := os.Readlink(proc + "/cwd")
	if args := strings.Split(string(cmdline), "\x00"); len(args) > 1 {
		script := disk.Disk{Dir: cwd}.Abs(args[1])
		if info, err := os.Stat(script); err == nil && info.Mode().IsRegular() {
			return filepath.Base(args[0]) + " " + script
		}
	}
	return program
}
