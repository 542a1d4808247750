package census

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/capability/migrate"
	"github.com/mosaicstack/mosaic/capability/migrate/reference"
)

// scan is one run of a Surveyor.
type scan struct {
	Surveyor
	scope migrate.Scope
	// trees has the tree's path, and that with its own link resolved.
	trees []string
	// never has the folders that hold no callers: mosaic's own, and the kernel's.
	never []string
	// walked has the folders and files that a walk has started at.
	walked map[string]bool
	files  atomic.Int64

	mu sync.Mutex
	migrate.Survey
	// leads has the targets of links, which may be outside the roots.
	leads []string
}

func (s Surveyor) newScan(scope migrate.Scope) *scan {
	h, tree := s.Host, s.Host.LegacyToolsDir()
	return &scan{
		Surveyor: s, scope: scope, walked: map[string]bool{},
		trees: []string{filepath.Join(disk.Real(h.ConfigDir()), filepath.Base(tree)), disk.Real(tree)},
		never: []string{disk.Real(h.LegacyStoreDir()), disk.Real(h.FrameworkDir()), disk.Real(h.StateDir()), disk.Real(h.HarnessCacheDir()), "/proc", "/sys", "/dev"},
	}
}

// walkAll walks the roots, and then whatever their links lead to, each once. A root's
// own ancestors are not followed, or one link to / would scan the machine.
func (sc *scan) walkAll(ctx context.Context) error {
	walker := disk.Walker{Enter: sc.enters, Fail: sc.fail, Visit: func(e disk.Entry, buffer []byte) { sc.visit(ctx, e, buffer) }}
	for next := slices.Concat(sc.Roots, sc.beyondHome()); len(next) > 0; {
		for _, root := range next {
			if sc.covered(root) {
				continue
			}
			if err := walker.Walk(ctx, root); err != nil {
				return err
			}
			sc.walked[root] = true
		}
		slices.Sort(sc.leads)
		next, sc.leads = slices.DeleteFunc(slices.Compact(sc.leads), sc.isBarred), nil
	}
	return nil
}

// beyondHome returns what else is read when a root holds the home. That is never the whole machine.
func (sc *scan) beyondHome() (paths []string) {
	if !sc.WholeHome {
		return nil
	}
	if paths = slices.Clone(sc.scope.Consumers); sc.scope.System {
		paths = append(paths, sc.System...)
	}
	for i, path := range paths {
		paths[i] = disk.Real(path)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "/" })
}

func (sc *scan) covered(path string) bool {
	for ; !sc.walked[path]; path = filepath.Dir(path) {
		if path == "/" {
			return false
		}
	}
	return true
}

func (sc *scan) isBarred(lead string) bool {
	return below(sc.never, lead) || sc.scope.Ignore(lead) || slices.ContainsFunc(sc.Roots, func(root string) bool { return below([]string{lead}, root) })
}

func (sc *scan) enters(dir string) bool {
	name := filepath.Base(dir)
	switch {
	case isPlant(name):
		return name == plantPrefix+sc.scope.Token && !sc.scope.Ignore(dir)
	case name == "objects" || name == "logs": // git's history, unlike its hooks and settings, calls nothing
		if strings.HasSuffix(filepath.Dir(dir), ".git") {
			return false
		}
	}
	return !sc.walked[dir] && !slices.Contains(sc.never, dir) && !sc.scope.Ignore(dir)
}

func (sc *scan) visit(ctx context.Context, e disk.Entry, buffer []byte) {
	switch {
	case sc.walked[e.Path] || sc.scope.Ignore(e.Path) || strings.HasSuffix(e.Path, "/.git/index"):
	case e.Type.IsRegular():
		sc.readFile(ctx, e, buffer)
	case e.Type == fs.ModeSymlink:
		sc.readLink(e.Path)
	}
}

func (sc *scan) readFile(ctx context.Context, e disk.Entry, buffer []byte) {
	f, err := e.Open(ctx)
	if err != nil {
		sc.fail(e.Path, err)
		return
	}
	defer f.Close()
	seen, err := sc.detect(e.Path, f, buffer)
	if err != nil {
		sc.fail(e.Path, err)
	}
	if sc.files.Add(1); len(seen) > 0 && !isMosaicsOwn(ctx, e) {
		sc.saw(seen...)
	}
}

func (sc *scan) detect(file string, r io.Reader, buffer []byte) (seen []migrate.Sighting, err error) {
	err = sc.Detect(r, buffer, func(ref reference.Reference) {
		if len(seen) == migrate.MaxPerFile {
			seen[len(seen)-1].More++
		} else {
			seen = append(seen, migrate.Sighting{File: file, Line: ref.Line, Script: ref.Script, Kind: migrate.InText})
		}
	})
	return seen, err
}

// isMosaicsOwn reports whether the file is a census's report, or one of mosaic's programs.
func isMosaicsOwn(ctx context.Context, e disk.Entry) bool {
	f, err := e.Open(ctx)
	if err != nil {
		return false
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, 2<<10)) // what cannot be read is not ours
	compiled := bytes.HasPrefix(head, []byte("\x7fELF")) || bytes.HasPrefix(head, []byte("\xcf\xfa\xed\xfe"))
	return migrate.IsReport(head) || compiled && slices.Contains([]string{"mosaic", "mosaicd", "mosaic-chat"}, filepath.Base(e.Path))
}

func (sc *scan) readLink(link string) {
	for _, hop := range disk.Hops(link) {
		if script, ok := sc.names(hop); ok && link != sc.trees[0] {
			sc.saw(migrate.Sighting{File: link, Script: script, Kind: migrate.Symlink})
			return
		}
	}
	if _, err := os.Stat(link); errors.Is(err, fs.ErrPermission) {
		sc.fail(link, err)
	} else if err == nil {
		target := disk.Real(link)
		sc.mu.Lock()
		defer sc.mu.Unlock()
		sc.leads = append(sc.leads, target)
	}
}

// names returns the script that a path stands for, in this user's tree or in another's.
func (sc *scan) names(path string) (script string, ok bool) {
	if script, ok = sc.inTree(filepath.Join(disk.Real(filepath.Dir(path)), filepath.Base(path))); ok {
		return script, true
	}
	if refs := reference.In(path); len(refs) > 0 {
		return refs[0].Script, true
	}
	return "", false
}

func (sc *scan) inTree(path string) (script string, ok bool) {
	if script, ok = disk.Within(sc.trees[0], path); ok {
		return script, true
	}
	return disk.Within(sc.trees[1], path)
}

func (sc *scan) saw(seen ...migrate.Sighting) {
	for i := range seen {
		if script, ok := sc.inTree(seen[i].File); ok {
			seen[i].InTree = script
		}
	}
	sc.mu.Lock()
	defer sc.mu.Unlock()
	sc.Sightings = append(sc.Sightings, seen...)
}

// fail records a gap. What has vanished since it was listed is none.
func (sc *scan) fail(path string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if !errors.Is(err, fs.ErrNotExist) {
		sc.mu.Lock()
		defer sc.mu.Unlock()
		sc.Gaps = append(sc.Gaps, migrate.Gap{File: path, Reason: err.Error()})
	}
}
