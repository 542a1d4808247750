package capability

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/policy"
)

// Domain is what one package adds to a catalog.
type Domain struct {
	// Groups holds a summary for each group of commands, such as "git issue".
	Groups       map[string]string
	Capabilities []Entry
}

// NewCatalog returns the catalog of the given domains.
func NewCatalog(domains ...Domain) Catalog {
	c := Catalog{groups: map[string]string{}}
	var entries []Entry
	for _, domain := range domains {
		maps.Copy(c.groups, domain.Groups)
		entries = append(entries, domain.Capabilities...)
	}
	return c.With(entries...)
}

// Catalog is an immutable set of capabilities. The zero value is empty.
type Catalog struct {
	byID   map[string]*Definition
	all    []*Definition
	groups map[string]string
}

// With returns c plus entries. It panics if an id or a command is taken.
func (c Catalog) With(entries ...Entry) Catalog {
	if len(entries) == 0 {
		return c
	}
	known := c.byID
	c.byID, c.all = make(map[string]*Definition, len(known)+len(entries)), slices.Grow(slices.Clip(c.all), len(entries))
	maps.Copy(c.byID, known)
	for _, entry := range entries {
		d := entry.Erased()
		if c.byID[d.ID] != nil {
			panic("capability: two capabilities have the id " + d.ID)
		}
		c.byID[d.ID], c.all = d, append(c.all, d)
	}
	slices.SortFunc(c.all, func(a, b *Definition) int { return strings.Compare(a.Path, b.Path) })
	for i := 1; i < len(c.all); i++ {
		if a, b := c.all[i-1], c.all[i]; a.Path == b.Path || strings.HasPrefix(b.Path, a.Path+" ") {
			panic(fmt.Sprintf("capability: the commands of %s and %s collide", a.ID, b.ID))
		}
	}
	return c
}

// Group returns the summary of a group of commands, or "".
func (c Catalog) Group(path string) string { return c.groups[path] }

// Lookup returns the capability with the given id, or nil.
func (c Catalog) Lookup(id string) *Definition { return c.byID[id] }

// All returns every capability, sorted by command. The caller must not change them.
func (c Catalog) All() []*Definition { return c.all }

// IDs returns the id of every capability.
func (c Catalog) IDs() []string {
	ids := make([]string, len(c.all))
	for i, d := range c.all {
		ids[i] = d.ID
	}
	return ids
}

// Subjects describes the catalog for policy.Check.
func (c Catalog) Subjects() []policy.Subject {
	subjects := make([]policy.Subject, len(c.all))
	for i, d := range c.all {
		subjects[i] = policy.Subject{ID: d.ID, Access: d.Access, Targets: d.targets}
	}
	return subjects
}

func (d *Definition) targets() (names []string) {
	for _, f := range d.Fields() {
		if f.Role == Target {
			names = append(names, f.Name)
		}
	}
	return names
}
