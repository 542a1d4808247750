package install

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/persona"
)

// Release is the framework's files, as one version of mosaic ships them.
type Release struct {
	Version string
	Files   fs.FS
}

// Manifest lists a release's files.
type Manifest struct {
	SchemaVersion int    `json:"schemaVersion"`
	Version       string `json:"version"`
	// Files has the digest of each file, by its path below the configuration folder.
	Files map[string]string `json:"files"`
	// Previous names the stored release that this one replaced, if any.
	Previous string `json:"previous,omitzero"`
}

// Manifest returns the release's manifest. What is Denied is left out, whatever is shipped.
func (r Release) Manifest() (Manifest, error) {
	m := Manifest{SchemaVersion: 1, Version: r.Version, Files: map[string]string{}}
	err := fs.WalkDir(r.Files, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || Denied(name) {
			return err
		}
		data, err := fs.ReadFile(r.Files, name)
		m.Files[name] = envelope.Digest(data)
		return err
	})
	if err != nil {
		return m, fmt.Errorf("cannot read this mosaic's own files: %w", err)
	}
	return m, nil
}

// Denied reports whether no install may touch a path below the configuration folder.
// It wins over any manifest.
func Denied(name string) bool {
	owned := []string{"config.json", "topology.json", "migration.json", "credentials", "tools", "legacy", "framework"}
	for _, document := range persona.Names() {
		owned = append(owned, document.File())
	}
	top, _, _ := strings.Cut(name, "/")
	return !fs.ValidPath(name) || name == "." || slices.ContainsFunc(owned, func(o string) bool { return strings.EqualFold(o, top) })
}

// SkillOf returns the folder of the skill that a path is in, or "".
func SkillOf(name string) string {
	if parts := strings.SplitN(name, "/", 3); len(parts) == 3 && parts[0] == "skills" {
		return path.Join(parts[0], parts[1])
	}
	return ""
}
