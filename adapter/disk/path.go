package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/registry"
)

// Real resolves the links in as much of an absolute path as exists.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}

// Within returns path relative to dir, if it is dir or below it. Both must be clean.
func Within(dir, path string) (rel string, ok bool) {
	if path == dir {
		return "", true
	}
	return strings.CutPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// Exists reports whether anything is at path, even a link to nothing.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// maxHops is the longest chain of links that Linux follows.
const maxHops = 40

// Hops returns where the link at path points, then where that points, and so on.
func Hops(path string) (hops []string) {
	for range maxHops {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(Real(filepath.Dir(path)), target)
		}
		path = filepath.Clean(target)
		hops = append(hops, path)
	}
	return hops
}

// Program finds a program on the host's PATH, which need not be this process's.
func Program(host registry.Host, name string) (string, error) {
	for _, dir := range filepath.SplitList(host.Getenv("PATH")) {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && filepath.IsAbs(dir) && Executable(info.Mode()) {
			return path, nil
		}
	}
	return "", envelope.Unavailable.New("program.missing", "%s is not on the PATH; install it, or correct the PATH", name)
}

// Executable reports whether mode is that of a file which can be run.
func Executable(mode fs.FileMode) bool { return mode.IsRegular() && mode&0o111 != 0 }
