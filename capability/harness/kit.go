package harness

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/framework"
	"github.com/mosaicstack/mosaic/capability/skill"
)

// cached plans a file in the cache, and returns its path. That depends on its content, so
// launches never disturb each other.
func (l *launcher) cached(name string, content []byte) string {
	digest := strings.TrimPrefix(envelope.Digest(string(content)), "sha256:")
	file := path.Join(l.Host.HarnessCacheDir(), digest[:16], name)
	l.add(l.name, file, exactly(content))
	return file
}

// shipped returns the path of one of the framework's files: the installed one if it is this
// binary's, since an extension and its reducer must match, and otherwise a copy.
func (l *launcher) shipped(name string) string {
	content, _ := fs.ReadFile(framework.Files(), name) // callers name only embedded files
	installed := path.Join(l.Host.ConfigDir(), name)
	have, found, _ := l.Host.ReadFile(installed)
	switch {
	case bytes.Equal(have, content):
		return installed
	case !found && l.Confined: // a seat's home starts empty, and nobody installs there
		l.add(l.name, installed, exactly(content))
		return installed
	}
	return l.cached(name, content)
}

// skills returns the folder of every skill: those in the canonical root, and the shipped ones that it lacks.
func (l *launcher) skills() (dirs []string) {
	entries, _ := fs.ReadDir(l.Host.FS, path.Clean(l.Host.SkillsDir())[1:]) // there may be no root
	for _, entry := range entries {
		dir := path.Join(l.Host.SkillsDir(), entry.Name())
		if _, err := l.Host.Stat(path.Join(dir, "SKILL.md")); err == nil && entry.IsDir() && skill.ValidName(entry.Name()) {
			dirs = append(dirs, dir)
		}
	}
	shipped, _ := fs.Glob(framework.Files(), "skills/*/SKILL.md") // the pattern is valid
	for _, name := range shipped {
		if !slices.Contains(dirs, path.Join(l.Host.ConfigDir(), path.Dir(name))) {
			dirs = append(dirs, path.Dir(l.shipped(name)))
		}
	}
	return dirs
}
