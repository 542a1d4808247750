package home

import (
	"maps"
	"strings"

	"github.com/mosaicstack/mosaic/capability/setup"
)

// checkInstall compares the framework's files with their manifest, and that with this binary's.
func (h Home) checkInstall(c *checks) {
	const name = "install"
	found, err := h.Installer.Layout.Inspect()
	if !c.passed(name, err) {
		return
	}
	shipped, err := h.Installer.Release.Manifest()
	switch {
	case !c.passed(name, err):
	case found.Unfinished:
		c.add(setup.Warning, name, "an install, update or rollback was cut short; the files work, and running it again finishes it")
	case found.Manifest == nil:
		c.add(setup.Warning, name, "the framework's files are not installed; run `mosaic install`")
	case len(found.Missing) > 0:
		c.add(setup.Problem, name, "%s is missing; run `mosaic update`", strings.Join(found.Missing, ", "))
	case !maps.Equal(found.Manifest.Files, shipped.Files):
		c.add(setup.Warning, name, "the install is stale: its files are those of mosaic %s, and this is %s; run `mosaic update`", found.Manifest.Version, shipped.Version)
	case len(found.Kept) > 0:
		c.add(setup.Warning, name, "%s is your own, and gets no updates; to have mosaic's, move it away and run `mosaic update`", strings.Join(found.Kept, ", "))
	default:
		c.add(setup.OK, name, "the framework's files are this binary's")
	}
}
