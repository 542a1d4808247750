package registry

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Resolver reads the registry and topology of one host. It is safe for concurrent use.
type Resolver struct {
	Host Host

	last atomic.Pointer[reading]
}

// reading is a registry with the state of the file that it came from.
type reading struct {
	file     fs.FileInfo
	registry Registry
}

// NewResolver returns a resolver for h. It reads nothing yet.
func NewResolver(h Host) *Resolver { return &Resolver{Host: h} }

// Registry resolves every setting: the override, else config.json, else the default.
// A long-lived process sees an edit of the file on its next call.
func (r *Resolver) Registry() (Registry, error) {
	if err := r.Host.CheckHome(); err != nil {
		return Registry{}, err
	}
	file, statErr := r.Host.Stat(r.Host.ConfigPath())
	if last := r.last.Load(); last != nil && statErr == nil && unchanged(last.file, file) {
		return last.registry, nil
	}
	data, found, err := r.Host.ReadFile(r.Host.ConfigPath())
	if err != nil {
		return Registry{}, err
	}
	if !found {
		data = []byte("{}")
	}
	registry, err := r.Parse(data)
	// A file saved just now could change again within the clock's resolution.
	if err == nil && statErr == nil && time.Since(file.ModTime()) > 50*time.Millisecond {
		r.last.Store(&reading{file, registry})
	}
	return registry, err
}

func unchanged(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// Parse resolves the registry as if config.json held data.
func (r *Resolver) Parse(data []byte) (Registry, error) {
	doc, err := parseDocument(r.Host.ConfigPath(), data)
	if err != nil {
		return Registry{}, err
	}
	registry := Registry{Warnings: doc.warnings}
	for _, s := range settings {
		*s.in(&registry), _ = r.resolve(doc, s)
	}
	for _, name := range r.instanceNames(doc) {
		if url, inFile := r.resolve(doc, instanceSetting(name)); url.Value != "" {
			registry.Gitea = append(registry.Gitea, Instance{Name: name, URL: url, FileURL: inFile})
		}
	}
	if err := envelope.Join(doc.problems...); err != nil {
		return Registry{}, err
	}
	return registry, nil
}

// resolve returns the winning value and the file's own. A bad value in the file is
// a problem even when an override hides it.
func (r *Resolver) resolve(doc *document, s setting) (winner Value, inFile string) {
	winner = Value{Key: s.key, Source: FromDefault, SchemaVersion: 1}
	winner.Value, _ = r.parse(s, s.fallback)
	var err error
	if text, ok := doc.values[s.key]; ok {
		if inFile, err = r.parse(s, text); err != nil {
			doc.problem("config.invalid", s.key, "%v", err)
		}
		winner.Value, winner.Source = inFile, FromRegistry
	}
	if text, ok := r.Host.LookupEnv(s.override); ok {
		if winner.Value, err = r.parse(s, text); err != nil {
			doc.problems = append(doc.problems, invalidOverride(s.override, s.key, err))
		}
		winner.Source = FromOverride
	}
	return winner, inFile
}

func (r *Resolver) parse(s setting, text string) (string, error) {
	if text == "" {
		return "", errors.New("must not be empty")
	}
	return s.parse(r.Host, text)
}

func invalidOverride(variable, key string, err error) error {
	return envelope.Invalid.New("config.invalid_override", "%s %w; correct it or unset it", variable, err).At(key)
}

// instanceNames returns the instances in the file and those that only an override gives.
func (r *Resolver) instanceNames(doc *document) []string {
	names := doc.instances
	for _, entry := range r.Host.Environ {
		variable, _, _ := strings.Cut(entry, "=")
		rest, hasPrefix := strings.CutPrefix(variable, instanceOverridePrefix)
		upper, hasSuffix := strings.CutSuffix(rest, instanceOverrideSuffix)
		if !hasPrefix || !hasSuffix {
			continue
		}
		if name := strings.ToLower(strings.ReplaceAll(upper, "_", "-")); ValidInstanceName(name) && EnvName(name) == upper {
			names = append(names, name)
		} else {
			doc.problems = append(doc.problems, invalidOverride(variable, instancesKey, errors.New("names no valid instance")))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
